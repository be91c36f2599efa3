#pragma once

#include <algorithm>

#include "features/feature.hpp"

namespace tailwatch {

/// A leaky sum of the residuals: a small change that lasts.
class ShiftFeature : public Feature {
 public:
  explicit ShiftFeature(FeatureSetup& setup)
      : Feature(
            setup,
            {.symptom = Symptom::shift, .sizes = setup.scratch, .valid = setup.signals.usable, .weight = 1}),
        sums_(setup.state.take<float>(setup.shape.channels)) {
    setup.signals.shift_gates = margins.gates();
  }

  auto size(auto at) {
    // Clipped, so that one spike is no shift.
    const auto input = simd::clip(at(in.residuals), simd::abs(at(in.residual_gates)) + 1e-3F);
    const auto sum = at(sums_) * (1 - 1 / sum_length) + input;
    at.store(sums_, sum);
    return simd::abs(sum);
  }

  [[nodiscard]] TailPrior prior(std::size_t c) const override {
    // About the scale of the sum's tail, in gates of its input, if the residuals are independent and normal.
    constexpr float least_scale = 0.24F;
    return {sum_length + level_persistence(in, c), least_scale * in.residual_gates[c]};
  }
  [[nodiscard]] Reading explain(std::size_t c) const override {
    return {sums_[c], in.levels[c] - in.residuals[c]};
  }

  void restart() override { std::fill_n(sums_, margins.channels(), 0.F); }
  void calm() override {
    for (std::size_t c = 0; c < margins.channels(); ++c) sums_[c] = limited(sums_[c], margins.gates()[c]);
  }
  [[nodiscard]] bool fading(std::size_t c) const override { return sum_is_fading(sums_[c], in.residuals[c]); }

 private:
  float* sums_;
};

}  // namespace tailwatch
