#pragma once

#include <algorithm>
#include <cmath>

#include "features/feature.hpp"

namespace tailwatch {

/// A leaky sum of the sizes of the residual's changes: a burst of noise.
class NoiseFeature : public Feature {
 public:
  explicit NoiseFeature(FeatureSetup& setup)
      : Feature(setup, {.symptom = Symptom::noise,
                        .sizes = setup.state.take<float>(setup.shape.channels),
                        .valid = setup.signals.usable,
                        .weight = unrelated_weight}),
        sums_(traits.sizes),
        previous_(setup.state.take<float>(setup.shape.channels)),
        changes_(setup.scratch) {}

  auto size(auto at) {
    const auto residual = at(in.residuals);
    const auto change = simd::abs(residual - at(previous_));
    at.store(previous_, residual);
    at.store(changes_, change);
    // A change that takes the sum past its gate counts for at most a quarter of that, so one spike is no
    // noise.
    const auto kept = at(sums_) * (1 - 1 / sum_length);
    const auto gate = at(margins.gates());
    return kept +
           simd::if_above(kept + change, gate, simd::min(change, simd::abs(gate) * 0.25F + 1e-3F), change);
  }

  [[nodiscard]] TailPrior prior(std::size_t /*channel*/) const override {
    // Its excursions are short for its length, and about half of its size is its mean.
    return {.persistence = 6, .least_scale = 0, .spread_share = 0.5F};
  }

  void bridge_gaps() override {
    // A residual that is not usable is exactly 0, and no change leads to it or from it.
    for (std::size_t c = 0; c < margins.channels(); ++c) {
      if (in.usable[c] == 0 || previous_[c] == 0) previous_[c] = in.residuals[c];
    }
  }
  void restart() override {
    std::fill_n(previous_, margins.channels(), 0.F);
    calm();
  }
  void calm() override {
    for (std::size_t c = 0; c < margins.channels(); ++c) sums_[c] = limited(sums_[c], margins.gates()[c]);
  }
  [[nodiscard]] bool fading(std::size_t c) const override { return sum_is_fading(sums_[c], changes_[c]); }

 private:
  float* sums_;
  float* previous_;
  float* changes_;
};

}  // namespace tailwatch
