#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tailwatch/fit/rows.hpp"
#include "tailwatch/form.hpp"
#include "tailwatch/settings.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::fit {

inline constexpr Eigen::Index fewest_training_rows = 50;

/// When a row was sampled.
struct RowTime {
  std::optional<std::uint32_t> local;  ///< See `LocalTime`.
  bool after_gap = false;
};

struct NormalOptions {
  /// By default `series` if the rows are timed or each resembles the one before, and else `rows`.
  std::optional<FeatureSet> features = {};
  bool minimal = false;  ///< The smallest monitor: `Shape::minimal`.
  std::size_t ram = 0;   ///< The most bytes that the model may take on a device; 0 for any.
  bool timed = false;
  std::vector<RowTime> times = {};        ///< Empty, or one for each row.
  Settings alarm = {};                    ///< The model keeps its delays, `accept_after` and `latch`.
  std::vector<Anchoring> anchoring = {};  ///< Empty, or one for each channel.
  std::size_t measured = 0;  ///< How many of the first channels are measures of waveforms, in decibels.
  std::uint64_t seed = 1;
  Progress progress;
};

/// Rows from `first` up to, but not including, `end`.
struct Stretch {
  Eigen::Index first;
  Eigen::Index end;
};

struct ErrorCode {
  std::size_t channel;
  float value;  ///< Less the channel's origin.
  Eigen::Index rows;
};

struct NormalSummary {
  Eigen::Index rows_used = 0;
  std::vector<Stretch> set_aside;      ///< What looked like faults, and was not learnt.
  std::vector<ErrorCode> error_codes;  ///< Nor were these.
  std::vector<std::size_t> wandering;  ///< The channels that have no one healthy level.
  std::vector<Form> forms;             ///< Of each channel, if counters and angles are recognised.
  std::size_t extremes = 0;            ///< How many the MV-set was fitted on.
  std::size_t cells = 0;
  bool grid = false;
  std::size_t modes = 0;
  std::vector<std::string> left_out;  ///< To fit the RAM.
};

/// Learns what healthy rows look like, and sets the model's shape and its start, modes and MV-set. If the
/// model has a published score, that is calibrated in place of the default one.
/// `origins` were taken off the rows. Throws DataError if there are too few rows or too many channels.
NormalSummary fit_normal(const Rows& rows, std::span<const float> origins, const NormalOptions& options,
                         wire::ModelFile& model);

}  // namespace tailwatch::fit
