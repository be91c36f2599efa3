#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "tailwatch/waveform/analyser.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::detector {

/// A front end's plan with the names of its channels, which are `AXIS.MEASURE`.
class Waveforms {
 public:
  /// Throws DataError if the table is invalid, or is for another number of channels.
  Waveforms(wire::Bytes table, std::vector<std::string> channels);
  Waveforms(const Waveforms&) = delete;
  Waveforms& operator=(const Waveforms&) = delete;

  /// Null if the model takes rows.
  static std::shared_ptr<const Waveforms> of(const wire::ModelFile& model);

  [[nodiscard]] const wire::Bytes& table() const { return table_; }
  [[nodiscard]] const waveform::Plan& plan() const { return plan_; }
  [[nodiscard]] const std::vector<std::string>& channels() const { return channels_; }
  /// The raw columns: the axes, and then the slow channels.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] bool measures(std::size_t channel) const { return channel < plan_.measured(); }
  /// A value of a monitor's channel, in its own unit.
  [[nodiscard]] double reading(std::size_t channel, double value) const;
  /// For a channel that it `measures`: "x: outer-race frequency (107 Hz)". `frequency` is 0 if unknown.
  [[nodiscard]] std::string words(std::size_t channel, double frequency) const;
  /// " mm/s", or nothing where the unit is the sensor's.
  [[nodiscard]] std::string_view unit(std::size_t channel) const;
  [[nodiscard]] nlohmann::ordered_json describe() const;
  /// "2 waveforms at 12000 Hz, in windows of 1024 samples".
  [[nodiscard]] std::string summary() const;

 private:
  [[nodiscard]] std::string_view measure_name(std::size_t channel) const;

  wire::Bytes table_;
  std::vector<std::string> channels_;
  std::vector<std::string> columns_;
  waveform::Plan plan_;
};

/// Where a sample came from, if it is of waveforms.
struct Window {
  const Waveforms* waveforms = nullptr;
  const waveform::Analyser* analyser = nullptr;
  std::uint64_t last_row = 0;  ///< Of the raw samples, from 1.
  /// If they were asked for: for each axis, the power of its spectrum and then that of its envelope's.
  std::span<const float> spectra;
};

/// The average of some windows' spectra.
class MeanSpectra {
 public:
  /// A spectrum is shown at no more than this many points.
  static constexpr std::size_t most_points = 512;
  static constexpr double level_unit = 0.1;  ///< Decibels.

  /// How many points a plan's spectrum has, and its envelope's.
  static std::pair<std::size_t, std::size_t> points(const waveform::Plan& plan);

  void add(std::span<const float> spectra);
  void add(const MeanSpectra& other);
  [[nodiscard]] std::size_t count() const { return count_; }
  /// In the order of `Window::spectra`, the RMS that a sine would have to give each point. Empty if none was
  /// added.
  [[nodiscard]] std::vector<std::int16_t> levels(const waveform::Plan& plan) const;

 private:
  std::vector<double> sums_;
  std::size_t count_ = 0;
};

}  // namespace tailwatch::detector
