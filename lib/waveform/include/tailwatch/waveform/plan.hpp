#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tailwatch/status.hpp"
#include "tailwatch/table.hpp"

namespace tailwatch::waveform {

/// One figure that is worked out from each window of each axis.
struct Measure {
  enum class Kind : std::uint32_t {
    rms,
    peak,
    crest_factor,
    kurtosis,
    band,            ///< The RMS from `low` up to `high` Hz.
    integrated,      ///< The same of the waveform's integral: velocity, from acceleration.
    orders,          ///< The RMS of the lines at `low` times the running speed, and each order on to `high`.
    envelope_order,  ///< The RMS of the envelope's line at `low` times the running speed.
    envelope_line,   ///< The RMS of the envelope's strongest line.
  };

  Kind kind = Kind::rms;
  float low = 0;
  float high = 0;
  float scale = 1;  ///< From the sensor's unit to that of the figure.

  [[nodiscard]] bool is_line() const { return kind >= Kind::orders; }
};

/// How waveforms become a monitor's samples: a view of a model's `Part::waveform`, which is a Header and then
/// each Measure. A sample holds the measures of one axis after another, in decibels, and then the slow
/// channels.
class Plan {
 public:
  static constexpr std::uint32_t shortest_window = 256;
  static constexpr std::uint32_t longest_window = 32768;
  /// The envelope is worked out at every eighth sample, so its spectrum reaches a sixteenth of the rate.
  static constexpr std::uint32_t envelope_step = 8;
  static constexpr std::uint16_t fixed_speed = UINT16_MAX;
  // Every plan begins with these two, which the rise of a line is compared with.
  static constexpr std::size_t rms_measure = 0;
  static constexpr std::size_t envelope_band_measure = 1;

  struct Header {
    float rate;              ///< Hz.
    std::uint32_t window;    ///< Samples; a power of two.
    std::uint32_t hop;       ///< Samples from one window to the next.
    std::uint32_t snapshot;  ///< The length of the snapshots in a recording that does not mark them, or 0.
    std::uint16_t axes;
    std::uint16_t measures;
    std::uint16_t slow;
    std::uint16_t speed;  ///< Which slow channel has the running speed, or `fixed_speed`.
    float rpm;            ///< The fixed speed.
  };

  /// If it is refused, the plan is as it was.
  Status open(Table table);

  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] std::span<const Measure> measures() const { return measures_; }
  /// How many of the sample's channels come from waveforms.
  [[nodiscard]] std::size_t measured() const { return std::size_t{header_.axes} * header_.measures; }
  [[nodiscard]] std::size_t channels() const { return measured() + header_.slow; }
  /// Null for a slow channel.
  [[nodiscard]] const Measure* measure_of(std::size_t channel) const {
    return channel < measured() ? &measures_[channel % measures_.size()] : nullptr;
  }
  /// Hz from one bin of a spectrum to the next.
  [[nodiscard]] float resolution() const { return header_.rate / static_cast<float>(header_.window); }

 private:
  Header header_{};
  std::span<const Measure> measures_;
};

/// A measure in its own unit, from the decibels that a monitor takes and reports.
float from_decibels(float decibels);

}  // namespace tailwatch::waveform
