#pragma once

#include "features/feature.hpp"

namespace tailwatch {

/// The distance from the baseline, in both tails: spikes, dips and large changes.
class LevelFeature : public Feature {
 public:
  explicit LevelFeature(FeatureSetup& setup)
      : Feature(setup, {.symptom = Symptom::level,
                        .sizes = setup.signals.levels,
                        .valid = setup.signals.watched,
                        .weight = setup.shape.is_series() ? unrelated_weight : 1,
                        .compressed = true}) {
    setup.signals.level_gates = setup.signals.residual_gates = margins.gates();
  }

  auto size(auto at) { return at(traits.sizes); }

  [[nodiscard]] TailPrior prior(std::size_t c) const override {
    // A bounded channel is still given a tail about as wide as a normal law's far out.
    constexpr float least_scale = 0.125F;
    return {level_persistence(in, c), coarse_scale(in, c, least_scale)};
  }
  [[nodiscard]] Reading explain(std::size_t c) const override { return {in.levels[c], 0}; }
};

}  // namespace tailwatch
