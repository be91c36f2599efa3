#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "tailwatch/detector/waveforms.hpp"
#include "tailwatch/fit/waveform.hpp"

namespace tailwatch::table {

struct WaveformOptions {
  // As the user wrote them.
  std::string rate = {};
  std::optional<std::uint64_t> snapshot = {};
  std::optional<std::uint64_t> window = {};
  std::optional<double> overlap = {};
  std::vector<double> bands = {};
  std::vector<double> envelope_band = {};
  std::string unit = {};
  std::string rpm = {};
  std::vector<double> bearing = {};
  std::vector<std::string> orders = {};
  std::vector<std::string> slow = {};

  // As a command needs them.
  std::shared_ptr<const detector::Waveforms> known =
      {};                         ///< From a model or a state, so that nothing is chosen.
  std::uint64_t rows_before = 0;  ///< Raw ones, that the numbering goes on from.
  bool allowed = true;
  bool raw = false;       ///< The samples themselves are wanted, and no windows.
  bool training = false;  ///< A short recording is to give enough windows for a model.
  bool labelled = false;  ///< No window is to span two values of the first extra.
  bool spectra = false;   ///< See `Window::spectra`.
};

std::vector<cli::Option> command_options(WaveformOptions& options);

// These throw UsageError.

/// Hz, from text such as "12kHz"; 0 if it is empty.
double parse_rate(const std::string& text);
/// The value of --rpm, if that is a number and not a column.
std::optional<double> fixed_rpm(const WaveformOptions& options);
fit::WaveformChoices to_choices(const WaveformOptions& options);
/// Says that the first option that shapes a front end, if any was given, `has_this_problem`.
void require_no_choices(const WaveformOptions& options, std::string_view has_this_problem);

}  // namespace tailwatch::table
