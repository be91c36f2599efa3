#pragma once

#include <cstddef>
#include <cstdint>

#include "expectation/expectation.hpp"
#include "front_end/front_end.hpp"
#include "support/memory.hpp"
#include "support/simd.hpp"
#include "tailwatch/event.hpp"
#include "tailwatch/margins.hpp"

namespace tailwatch {

class GateFlags;

/// What the stages before the features give them. Each array has a float for each channel, and stays where it
/// is, so a feature may keep the pointer.
struct Signals {
  const FrontEnd& front_end;
  const Baselines& baselines;
  const float* values;     ///< In the sensors' units, less their origins.
  float* levels;           ///< See tailwatch/level.hpp: they are logarithmic beyond 2.
  const float* residuals;  ///< Levels less what the other channels predict; 0 where not `usable`.
  const float* watched;    ///< 1 where the value and the level mean something, and else 0.
  const float* usable;     ///< Likewise for the residual.
  // A size under its gate is ordinary. A gate is minus infinity until its tail has learnt a few values.
  const float* level_gates = nullptr;  ///< The upper ones, and then the lower ones.
  const float* residual_gates = nullptr;
  const float* step_gates = nullptr;   ///< Null if the shape has no steps.
  const float* shift_gates = nullptr;  ///< Likewise.
  bool exact = false;                  ///< This sample's values are wanted, however ordinary they are.
};

/// What a feature is made from.
struct FeatureSetup {
  Signals& signals;
  const Shape& shape;
  FeatureId id;
  Table modes;
  Margins margins;
  Arena state;     ///< The `floats` for each channel of its line in feature_list.h. They start as zeros.
  float* scratch;  ///< One float for each channel, which is not saved.
};

/// One way in which a sample can be unusual. A feature gives a size for each channel; the margins rank those
/// against their own past, so their unit does not matter.
class Feature {
 public:
  struct Traits {
    Symptom symptom;              ///< What events call it.
    float* sizes;                 ///< Where they are kept: the scratch, or state that is itself the size.
    const float* valid;           ///< 1 for each channel whose size means something in this sample.
    float weight;                 ///< Of its evidence.
    std::uint8_t floor_bits = 8;  ///< Its gate lets one size in 2 to this power past.
    /// It is named as a channel's symptom if its evidence is this many times that of the features before it.
    std::uint8_t naming_ratio = 1;
    /// How much its nearness to its gate counts in the order of samples that hold no evidence.
    std::uint8_t nearness_weight = 1;
    bool whole_sample = false;  ///< It gives one size for all channels.
    bool compressed = false;    ///< Its sizes are levels.
  };

  // A feature has `auto size(auto at)`, which gives this sample's sizes of the channels that `at` loads. It
  // is compiled for floats and for vectors, so it uses the operations of simd.hpp, and no `if`.

  // The rest have defaults. A feature that remembers earlier samples needs `bridge_gaps`, and if it remembers
  // levels, `follow` too.

  /// How cautiously to extrapolate a channel's tail.
  [[nodiscard]] virtual TailPrior prior(std::size_t /*channel*/) const { return {}; }
  struct Reading {
    float deviation;  ///< Only its sign is used; 0 if the feature has no direction.
    float expected;   ///< The level that would have been ordinary.
  };
  /// For an event's cause. By default it is the residual's.
  [[nodiscard]] virtual Reading explain(std::size_t channel) const {
    const bool directed = traits.symptom < Symptom::noise;
    return {directed ? in.residuals[channel] : 0, in.levels[channel] - in.residuals[channel]};
  }
  /// Comes before `measure` when a gap has begun or ended in some channel. A model's first sample ends a long
  /// gap in all, as does one after `restart`.
  virtual void bridge_gaps() {}
  /// The baselines have moved by these levels.
  virtual void follow(const float* /*moves*/) {}
  /// The baselines have been set anew, or samples were lost.
  virtual void restart() {}
  /// An episode has closed, and averages should not echo it.
  virtual void calm() {}
  /// Whether an average is only remembering something that this sample does not show.
  [[nodiscard]] virtual bool fading(std::size_t /*channel*/) const { return false; }
  /// For a feature of the whole sample: adds to each channel's evidence its part in `evidence`.
  virtual void share_out(float /*evidence*/, float* /*by_channel*/) const {}

  /// Stores the sizes of all channels, and flags those past their gates. Its line in feature_list.h gives it
  /// this.
  virtual bool measure(GateFlags& flags) = 0;

  [[nodiscard]] bool has_size(std::size_t channel) const {
    return magnitude_bits(traits.valid[channel]) != 0;
  }

  const Traits traits;
  const FeatureId id;
  Margins margins;

 protected:
  Feature(const FeatureSetup& setup, const Traits& own)
      : traits(own), id(setup.id), margins(setup.margins), in(setup.signals) {}
  ~Feature() = default;

  const Signals& in;
};

/// The size of level, on the side of `sign`, that a channel seldom passes.
float level_gate(const Signals& signals, std::size_t channel, float sign);

/// The weight of a feature of one channel alone, in a series: unlike a residual, it counts again what several
/// channels share.
inline constexpr float unrelated_weight = 0.65F;

/// About how many samples a channel's level takes to forget its value: a slow one's is wide for its steps.
float level_persistence(const Signals& signals, std::size_t channel);
/// `least_scale`, or more for a coarse sensor, one step of which is never much of a surprise.
float coarse_scale(const Signals& signals, std::size_t channel, float least_scale);

/// Leaky sums hold about this many samples.
inline constexpr float sum_length = 16;
/// Whether a sample that added `input` to such a sum shows less than half of its mean.
inline bool sum_is_fading(float sum, float input) { return input * sum < 0.5F / sum_length * sum * sum; }

}  // namespace tailwatch
