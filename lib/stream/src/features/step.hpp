#pragma once

#include <algorithm>
#include <cmath>

#include "features/feature.hpp"

namespace tailwatch {

/// The level less its recent average: a jump in a slowly moving signal.
class StepFeature : public Feature {
 public:
  explicit StepFeature(FeatureSetup& setup)
      : Feature(setup, {.symptom = Symptom::step,
                        .sizes = setup.scratch,
                        .valid = setup.signals.watched,
                        .weight = unrelated_weight}),
        recent_(setup.state.take<float>(setup.shape.channels)) {
    setup.signals.step_gates = margins.gates();
  }

  auto size(auto at) {
    const auto recent = at(recent_);
    const auto step = at(in.levels) - recent;
    at.store(recent_, recent + simd::clip(step, simd::abs(at(margins.gates())) * clip_gates + 1e-3F) * rate);
    return simd::abs(step);
  }

  [[nodiscard]] TailPrior prior(std::size_t c) const override {
    // A very smooth signal may still move by this small part of its range.
    constexpr float least_scale = 0.01F;
    return {1, coarse_scale(in, c, least_scale)};
  }
  [[nodiscard]] Reading explain(std::size_t c) const override {
    const float step = std::copysign(traits.sizes[c], in.levels[c] - recent_[c]);
    return {step, in.levels[c] - step};
  }

  void bridge_gaps() override {
    for (std::size_t c = 0; c < margins.channels(); ++c) {
      if (in.front_end.gap_ended(c) >= FrontEnd::long_gap) recent_[c] = in.levels[c];
    }
  }
  void follow(const float* moves) override {
    for (std::size_t c = 0; c < margins.channels(); ++c) recent_[c] -= moves[c];
  }

 private:
  /// The average holds about six samples.
  static constexpr float rate = 0.16F;
  /// It takes a step of at most this many gates, so that one spike does not linger in it.
  static constexpr float clip_gates = 1.5F;

  float* recent_;
};

}  // namespace tailwatch
