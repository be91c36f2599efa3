#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "routine/pace.hpp"
#include "routine/peaks.hpp"
#include "routine/residual.hpp"

namespace tailwatch {

/// What is measured of each block of a channel.
enum class Series : std::uint8_t {
  level,      ///< The distance from its baseline.
  hour,       ///< That, less what the calendar expects, in spreads.
  last_hour,  ///< The same for the mean of the last whole hour.
  mode,       ///< Its value, less what is usual in this operating mode, in spreads.
  relation,   ///< Its level, less what the other channels predict, in spreads.
  activity,   ///< The mean size of its changes.
  misfit,     ///< The size of `hour`, whose averages see a day that is out of step.
  // The rest are counts of blocks, and are not averaged.
  running,  ///< Since it was last low.
  idle,     ///< Since it was last high.
  still,    ///< Since it last changed.
  astray,   ///< Since it last fitted the calendar.
};
inline constexpr std::size_t averaged_series = 7;
inline constexpr std::size_t series_count = 11;

/// It is what some expectation leaves, in spreads.
constexpr bool is_residual(Series series) { return series >= Series::hour && series <= Series::relation; }
/// That expectation rests on the channel's driver.
constexpr bool is_driven(Series series) { return series == Series::mode || series == Series::relation; }
constexpr bool follows_calendar(Series series) {
  return series == Series::hour || series == Series::last_hour || series == Series::misfit ||
         series == Series::astray;
}
/// A drift of the level moves it.
constexpr bool follows_level(Series series) { return series == Series::level || follows_calendar(series); }
constexpr bool is_spell(Series series) { return series >= Series::running; }

/// What is known of one block of a channel.
struct Block {
  float level = 0;  ///< The mean distance from its baseline, in the sensor's units.
  Residual hour{};
  Residual last_hour{};
  Residual mode{};
  Residual relation{};
  float activity = -1;      ///< Negative if it is not known.
  bool expected = false;    ///< The level is far from the baseline, just as it has been before at this hour.
  bool may_wander = false;  ///< The user has said that no slow change of its level is a fault.

  /// For a series that `is_residual`.
  static constexpr Residual Block::* member(Series series) {
    if (series == Series::last_hour) return &Block::last_hour;
    return series == Series::hour ? &Block::hour : series == Series::mode ? &Block::mode : &Block::relation;
  }
  [[nodiscard]] const Residual& residual(Series series) const { return this->*member(series); }
};

/// One series at one time scale. Scale 0 is a single block, and each further one is four times as long.
struct SlowFeature {
  Series series;
  std::uint8_t scale;
  /// The extreme value index that its peaks are taken to have, in 200ths. Estimates from a few peaks did
  /// worse.
  std::uint8_t index;
  bool low = false;  ///< It measures how far activity has fallen, in logs.

  /// Blocks from one of its values to the next.
  [[nodiscard]] constexpr std::uint32_t interval() const { return scale < 2 ? 1 : 1U << (2 * scale - 2); }
};

// Slower averages have fewer separate peaks, and these are further apart. Calendars meet holidays.
// clang-format off
inline constexpr auto slow_features = [] {
  using enum Series;
  return std::to_array<SlowFeature>({
      {level, 0, 15},    {level, 1, 18},    {level, 2, 21},    {level, 3, 24},    {level, 4, 27},
      {hour, 0, 25},     {hour, 1, 28},     {hour, 2, 31},     {hour, 3, 34},
      {last_hour, 1, 25},
      {mode, 0, 18},     {mode, 1, 21},     {mode, 2, 24},
      {relation, 0, 12}, {relation, 1, 15}, {relation, 2, 18}, {relation, 3, 21},
      {activity, 0, 15}, {activity, 1, 21}, {activity, 2, 24}, {activity, 3, 27},
      {activity, 2, 24, true}, {activity, 3, 27, true},
      {misfit, 2, 15},   {misfit, 3, 15},
      {running, 0, 30},  {idle, 0, 30},     {still, 0, 14}, {astray, 0, 30}});
}();
// clang-format on

/// The place of the first feature of a series.
constexpr std::size_t first_of(Series series) {
  constexpr auto places = [] {
    std::array<std::uint8_t, series_count> first{};
    for (std::size_t place = slow_features.size(); place-- != 0;)
      first[static_cast<std::size_t>(slow_features[place].series)] = static_cast<std::uint8_t>(place);
    return first;
  }();
  return places[static_cast<std::size_t>(series)];
}

/// One channel's slow features, each with its peaks. Zeros have seen nothing.
class SlowFeatures {
 public:
  /// Bit i is set if feature i has a new size.
  using Fresh = std::uint32_t;

  /// `turn` counts blocks, and says which scales are due. The calendar of a routine that is not `mature` is
  /// often astray, which is then not counted.
  Fresh take(const Block& block, std::uint32_t turn, bool mature);
  /// Learns what is usual from the same block. Returns how far the baseline should move.
  float learn(const Block& block, std::uint32_t memory);
  /// Empties the averages, so that they do not echo a fault that is over.
  void calm(bool calendar_too = true);
  void break_spells() {
    for (Run& run : spells_) run.length = 0;
  }
  /// Lets the peaks learn about what the slower averages would have made of it, had they not been emptied.
  void note_echoes();
  void forget(Series series);

  [[nodiscard]] float size(std::size_t place) const;
  /// What a feature's size has reached three times; 0 if that is not known yet.
  [[nodiscard]] float usual_peak(std::size_t place) const;
  [[nodiscard]] bool is_unusual(std::size_t place, float size) const {
    return size > peaks[place].third() && has_peak(place);
  }
  /// How many nats rarer than its anchor an unusual size is. Negative if it is no rarer, or nothing can be
  /// said.
  [[nodiscard]] float evidence(std::size_t place, float size, const Pace& pace) const;
  /// The log of the blocks in which a series reaches its anchors once.
  [[nodiscard]] float log_interval(Series series, const Pace& pace) const;
  /// A level that is safe to learn from.
  [[nodiscard]] float clipped(float level) const;

  /// A series at a feature's scale, with its sign.
  [[nodiscard]] float average(SlowFeature feature) const {
    return averages_[static_cast<std::size_t>(feature.series)].by_scale[feature.scale];
  }
  /// The blocks in the present spell of a series that counts them, and in a usual one.
  [[nodiscard]] float spell(Series series) const { return spells_[spell_place(series)].length; }
  [[nodiscard]] float usual_spell(Series series) const { return spells_[spell_place(series)].mean; }
  /// It switches between high and low, and does not drift from one to the other.
  [[nodiscard]] bool jumps() const { return 2 * third_of(Series::activity) > high_.mean - low_.mean; }
  /// How many times its usual change its jumps are, if it stays high and low for a while; else 0.
  [[nodiscard]] float sharpness() const;
  [[nodiscard]] float usual_activity() const { return activity_; }
  [[nodiscard]] float deviation() const { return std::sqrt(variance_); }
  /// How far a sample is from the baseline on average, or from the sample before if that is more.
  [[nodiscard]] float mean_distance() const;
  /// Blocks that were learnt from.
  [[nodiscard]] std::uint32_t age() const { return age_; }

  std::array<Peaks, slow_features.size()> peaks;

 private:
  struct Averages {
    std::array<float, 5> by_scale;
    std::array<float, 2> earlier;
    std::uint32_t seen;

    /// Returns how many scales have a new value.
    std::size_t take(float x, float robust, std::uint32_t turn);
    /// Of `x` and the two before it.
    float median(float x);
  };
  struct Run {
    float length;
    float mean;
  };
  struct Side {
    float mean;
    std::uint32_t count;
  };
  static std::size_t spell_place(Series series) { return static_cast<std::size_t>(series) - averaged_series; }
  /// A channel need never have been astray to know that it is.
  [[nodiscard]] bool has_peak(std::size_t place) const {
    return peaks[place].third() > 0 || place == first_of(Series::astray);
  }
  /// Blocks that a series has had.
  [[nodiscard]] std::uint32_t seen(Series series) const;
  [[nodiscard]] float third_of(Series series) const { return peaks[first_of(series)].third(); }
  [[nodiscard]] bool can_judge(std::size_t place, const Pace& pace) const;
  /// What a feature's index is multiplied by, for all that is in doubt.
  [[nodiscard]] float caution(std::size_t place, const Pace& pace) const;
  void count_spell(Series series, bool goes_on);

  std::array<Averages, averaged_series> averages_;
  std::array<Run, series_count - averaged_series> spells_;
  Side low_;  ///< The levels under the baseline,
  Side high_;
  float variance_;
  float activity_;
  float log_activity_;  ///< The mean log of its average, which rare glitches hardly raise.
  std::uint32_t age_;
};

}  // namespace tailwatch
