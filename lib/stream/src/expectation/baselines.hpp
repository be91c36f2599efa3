#pragma once

#include <cstddef>
#include <cstdint>

#include "expectation/roles.hpp"
#include "front_end/front_end.hpp"
#include "support/memory.hpp"
#include "support/simd.hpp"
#include "tailwatch/event.hpp"
#include "tailwatch/level.hpp"

namespace tailwatch {

/// Each channel's location and scale, which turn its values into levels. The location, or baseline, is a slow
/// average that follows drift.
class Baselines {
 public:
  /// In the sensor's units, less the origin.
  struct Channel {
    float scale;             ///< One unit of level; 0 until the channel has given a value.
    float resolution;        ///< The smallest change seen; 0 before the first.
    float reference;         ///< The baseline when it was fitted.
    float drift_limit;       ///< How far from that it may drift unannounced.
    std::uint32_t count;     ///< Values that the scale rests on.
    std::uint16_t youth;     ///< Samples left in which this baseline is younger than the others.
    std::uint16_t unplaced;  ///< 1 if the next value is to be the baseline.
  };
  struct State {
    std::uint32_t age;       ///< Samples followed since the baselines were set.
    std::uint32_t settling;  ///< Samples left in which they settle, after starting from a model.
  };
  /// A channel starts from the median of its first three values, so that one wild reading does no harm.
  static constexpr std::uint32_t placing_values = 3;
  /// Baselines younger than this have yet to reach their channels' levels.
  static constexpr std::uint32_t settled_age = 256;
  /// A baseline that is set anew has its full memory at this age.
  static constexpr std::uint16_t grown_age = 2048;

  explicit Baselines(Memory& memory);

  template <class Unit>
  void standardise(Unit unit, const float* values) {
    simd::for_lanes(unit, channels_, [&](auto at) {
      auto level = (at(values) - at(baseline_)) * at(inverse_scale_);
      if (!simd::within(level, linear_levels)) [[unlikely]]
        level = simd::each(level, compress);
      at.store(level_, level);
      at.store(sum_, at(sum_) + level);
    });
  }

  /// The sum of each channel's levels since the last `move`.
  [[nodiscard]] float* sums() const { return sum_; }
  /// Forgets those sums, but for channels that stand alone: their baselines follow whatever comes.
  void discard(const Roles& roles);
  /// How far, in levels, each baseline should move for the last `elapsed` samples. `learnt` is the age of the
  /// whole monitor, which the baselines regain once they have settled.
  float* plan_moves(std::uint32_t elapsed, std::uint32_t learnt);
  /// Makes those moves, and begins new sums.
  void move();

  /// Learns a channel's location and scale from this sample. `age` is the monitor's. Returns how far the
  /// channel's origin should move, which a channel that has just been placed needs at once.
  float learn(std::size_t c, const FrontEnd& front_end, std::uint32_t age, bool ready);
  /// Values from before a channel's origin was set had only a float's digits. If the first after that differs
  /// from the baseline by no more than those lost, it is the same reading, and no step of the sensor.
  void absorb_rounding(std::size_t c, const FrontEnd& front_end);
  /// Returns how far it went.
  float move_origin(std::size_t c, FrontEnd& front_end, float by);
  void forget(std::size_t c);
  /// Makes the present baselines the reference, for a model that other monitors start from. In a `series`
  /// they settle first, and follow quickly meanwhile unless the machine `switches`: they would take the end
  /// of a job for a fault.
  void prepare_start(bool series, bool switches);
  /// Makes each channel's next value its baseline.
  void unplace();
  /// Sets a baseline that is `age` samples old.
  void place(std::size_t c, float value, std::uint16_t age);

  /// Whether some baseline has passed its drift limit, which is then doubled. Fills `cause` if so.
  bool find_drift(const Roles& roles, Cause& cause);

  /// Pools what another monitor knows of one channel, whose origin is `shift` past this one's. Returns its
  /// weight in the result.
  float merge(std::size_t channel, const Baselines& other, std::size_t source, float shift);

  /// Takes all that another monitor knows of the same channel.
  void copy_channel(std::size_t channel, const Baselines& other);

  /// The channel has given enough values to have a baseline.
  [[nodiscard]] bool placed(std::size_t c) const;
  /// Samples since a channel's own baseline was set, up to `grown_age`.
  [[nodiscard]] std::uint32_t age(std::size_t c) const {
    return channel_[c].youth < grown_age ? grown_age - channel_[c].youth : 0;
  }
  /// The least age of any baseline that moves.
  [[nodiscard]] std::uint32_t least_age(const Roles& roles) const;
  /// The value, less the origin, that has this level.
  [[nodiscard]] float value_at(std::size_t c, float level) const {
    return baseline_[c] + expand(level) * channel_[c].scale;
  }
  /// The smallest change seen, as a level.
  [[nodiscard]] float resolution(std::size_t c) const { return channel_[c].resolution * inverse_scale_[c]; }
  [[nodiscard]] float* levels() const { return level_; }
  [[nodiscard]] float& baseline(std::size_t c) const { return baseline_[c]; }
  [[nodiscard]] Channel& operator[](std::size_t c) const { return channel_[c]; }
  [[nodiscard]] State& state() const { return *state_; }
  void set_scale(std::size_t c, float scale);
  /// One step towards the scale at which `size`, a level over its usual mean, is 1 on average.
  void adapt_scale(std::size_t c, float size, float memory);

 private:
  void learn_scale(std::size_t c, const FrontEnd& front_end);

  State* state_;
  float* baseline_;
  float* sum_;
  Channel* channel_;
  float* inverse_scale_;
  float* level_;
  float* moves_;
  std::uint16_t channels_;
  bool unordered_;
};

}  // namespace tailwatch
