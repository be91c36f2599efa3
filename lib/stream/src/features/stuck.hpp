#pragma once

#include "features/feature.hpp"

namespace tailwatch {

/// The length of a run of equal values: a frozen sensor.
class StuckFeature : public Feature {
 public:
  explicit StuckFeature(FeatureSetup& setup)
      : Feature(setup, {.symptom = Symptom::stuck,
                        .sizes = setup.state.take<float>(setup.shape.channels),
                        .valid = setup.signals.watched,
                        .weight = unrelated_weight,
                        // A run is usually at its gate.
                        .nearness_weight = 0}),
        previous_(setup.state.take<float>(setup.shape.channels)) {}

  auto size(auto at) {
    const auto value = at(in.values);
    const auto run = simd::if_equal(value, at(previous_), at(traits.sizes) * at(traits.valid) + 1.F, 0.F);
    at.store(previous_, value);
    return simd::max(simd::min(run, longest_run), shortest_run);
  }

  [[nodiscard]] TailPrior prior(std::size_t /*channel*/) const override {
    // One more equal value is at most one more bit, as for a coin.
    return {.persistence = 6, .least_scale = 1};
  }

 private:
  /// A run counts from here, and no further than there: a channel at rest for longer is at rest.
  static constexpr float shortest_run = 2;
  static constexpr float longest_run = 64;

  float* previous_;
};

}  // namespace tailwatch
