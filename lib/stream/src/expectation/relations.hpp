#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "expectation/baselines.hpp"
#include "front_end/front_end.hpp"
#include "support/channel_order.hpp"
#include "support/memory.hpp"
#include "support/simd.hpp"

namespace tailwatch {

/// Predicts each channel's level from the others', by linear regression. What is left is its residual.
class Relations {
 public:
  /// If the shape has no relations, a residual is the level itself, and is usable wherever it is present.
  Relations(Memory& memory, float* levels, const FrontEnd& front_end);

  [[nodiscard]] bool kept() const { return weights_ != nullptr; }

  template <class Unit>
  void subtract_predictions(Unit unit, const float* levels) {
    // A few predictors at a time, so that the sums of many channels do not wait for each other.
    const float* rest = levels;
    std::size_t from = 0;
    for (; from + 8 <= channels_; from += 8)
      subtract_some<8>(unit, levels, from, std::exchange(rest, residual_));
    for (; Unit::width > 1 && from + 2 <= channels_; from += 2)
      subtract_some<2>(unit, levels, from, std::exchange(rest, residual_));
    for (; from != channels_; ++from) subtract_some<1>(unit, levels, from, std::exchange(rest, residual_));
  }
  /// Near a gap: zeros the residuals that a stand-in would throw past their `gates`. A channel that has long
  /// been missing gets its predicted level, so that its baseline keeps in step with the others.
  [[gnu::noinline]] void bridge_gaps(const FrontEnd& front_end, const float* gates, Baselines& baselines);

  /// With no model: one step of normalised least mean squares, which is stable and inverts no matrix.
  void learn(const float* levels, const float* present, std::uint32_t age);
  /// Moves the weights that predict a channel `part` of the way to another monitor's.
  void merge(std::size_t channel, const Relations& other, ChannelOrder order, float part);

  [[nodiscard]] const float* residuals() const { return residual_; }
  /// 1 for each channel that is present, as are those that predict it, and else 0.
  [[nodiscard]] const float* usable() const { return kept() ? usable_ : present_; }
  /// The weight of channel `from`'s level in the prediction of channel `to`'s.
  [[nodiscard]] float& weight(std::size_t from, std::size_t to) const {
    return weights_[from * channels_ + to];
  }

 private:
  template <std::size_t Count, class Unit>
  void subtract_some(Unit unit, const float* levels, std::size_t from, const float* rest) {
    const std::size_t channels = channels_;
    simd::for_lanes(unit, channels, [&, weights = &weight(from, 0)](auto at) {
      auto residual = at(rest);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Count; ++i)
        residual = residual - at(weights + i * channels) * levels[from + i];
      at.store(residual_, residual);
    });
  }

  float* weights_ = nullptr;
  float* residual_;
  float* usable_ = nullptr;
  const float* present_;
  std::size_t channels_;
};

}  // namespace tailwatch
