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
  /// The mean of the last whole hour, against its means on other days. Those are steady even where a job runs
  /// for only part of an hour, so this shows a job that did not.
  [[nodiscard]] const Residual& last_hour() const { return last_hour_; }
  /// Whether a level is far from the baseline just as it has been before at this hour.
  [[nodiscard]] bool expects(std::size_t hour, float level) const;
  /// Notes a level of the hour under way. Nothing is expected differently until the hour ends.
  void note(std::size_t hour, float level);
  /// The baseline has moved. It rises and falls with the week, most of all in the first, so the hours move
  /// only by `weight` of what they did not expect.
  void follow(float move, const Residual& residual, float weight);
  /// Some level in it was clipped, as a job's are until it has come three times.
  void note_clipping() { clipped_ = 1; }
  /// An hour has about `blocks` levels. Learns what was noted if it was `healthy`.
  void end_hour(std::size_t hour, std::uint32_t blocks, float least_spread, bool healthy);
  /// Something in the hour under way was paged, and is not to be again when the hour ends.
  void note_answer() { answered_ = 1; }

 private:
  /// The variances are `shortened`.
  struct Hour {
    float mean;
    std::uint16_t variance;
    std::uint16_t daily_variance;  ///< Of its mean from day to day.
  };
  struct Visits {
    std::uint8_t count : 7;
    std::uint8_t censored : 1;  ///< The hour's mean rests on clipped levels.
  };
  void learn(std::size_t hour, float offset, float square, float daily_spread);
  void learn_afresh(std::size_t hour, float offset, float square);
  [[nodiscard]] float spread(std::size_t hour, std::uint16_t Hour::* variance, float of_all) const;
  void pool_variances();

  std::array<Hour, hours> hours_;
  std::array<Visits, hours> visits_;
  float shift_;          ///< From the baseline of the hours' means to the channel's.
  float mean_variance_;  ///< Of all hours.
  float mean_daily_variance_;
  Residual last_hour_;
  float sum_;
  float sum_of_squares_;
  std::uint16_t noted_;
  std::uint8_t answered_;
  std::uint8_t clipped_;
};

}  // namespace tailwatch
