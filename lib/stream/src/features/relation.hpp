#pragma once

#include "features/feature.hpp"

namespace tailwatch {

/// The level less what the other channels predict: a sensor that disagrees with its neighbours.
class RelationFeature : public Feature {
 public:
  explicit RelationFeature(FeatureSetup& setup)
      : Feature(setup, {.symptom = Symptom::relation,
                        .sizes = setup.scratch,
                        .valid = setup.signals.usable,
                        .weight = 1,
                        // It is only named if the level alone would not explain it.
                        .naming_ratio = 3}) {
    setup.signals.residual_gates = margins.gates();
  }

  auto size(auto at) { return simd::abs(at(in.residuals)); }

  [[nodiscard]] TailPrior prior(std::size_t c) const override {
    // Exact twins leave no residual at all, and a slight difference between them is no fault.
    constexpr float least_scale = 0.02F;
    return {level_persistence(in, c), coarse_scale(in, c, least_scale)};
  }
};

}  // namespace tailwatch
