#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "routine/residual.hpp"

namespace tailwatch {

/// What one channel reads in each hour of a working day and of a weekend. Zeros know nothing.
class Calendar {
 public:
  static constexpr std::size_t hours = 48;
  /// The place among those of a local time, in seconds since 1970.
  static std::size_t hour_of(std::uint32_t time, bool knows_weekdays);

  /// Levels are in the sensor's units, from the channel's baseline.
  [[nodiscard]] Residual compare(std::size_t hour, float level, float least_spread) const;
  /// Whether a level is far from the baseline just as it has been before at this hour.
  [[nodiscard]] bool expects(std::size_t hour, float level) const;
  /// Notes a level of the hour under way. Nothing is expected differently until the hour ends.
  void note(std::size_t hour, float level);
  /// Learns what was noted if it was `healthy`.
  void end_hour(std::size_t hour, bool healthy);

 private:
  struct Hour {
    float mean;
    std::uint16_t variance;  ///< See `shortened`.
    std::uint16_t visits;
  };
  [[nodiscard]] float variance(const Hour& hour) const;

  std::array<Hour, hours> hours_;
  float mean_variance_;  ///< Of all hours.
  float sum_;
  float sum_of_squares_;
  std::uint32_t noted_;
};

}  // namespace tailwatch
