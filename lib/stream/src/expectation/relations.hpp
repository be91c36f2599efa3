#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "expectation/roles.hpp"
#include "support/channel_order.hpp"
#include "support/memory.hpp"
#include "support/simd.hpp"

namespace tailwatch {

/// Predicts each channel's level from the others', by linear regression. What is left is its residual.
class Relations {
 public:
  /// If the shape has no relations, a residual is the level itself, and is usable wherever it is watched.
  Relations(Memory& memory, float* levels, const Roles& roles);

  [[nodiscard]] bool kept() const { return weights_ != nullptr; }

  template <class Unit>
  void subtract_predictions(Unit unit, const float* levels) {
    const bool partial = roles_.partial();
    if (partial) levels = multiply(unit, levels, related_, inputs_);
    // A few predictors at a time, so that the sums of many channels do not wait for each other.
    const float* rest = levels;
    std::size_t from = 0;
    for (; from + 8 <= channels_; from += 8)
      subtract_some<8>(unit, levels, from, std::exchange(rest, residual_));
    for (; Unit::width > 1 && from + 2 <= channels_; from += 2)
      subtract_some<2>(unit, levels, from, std::exchange(rest, residual_));
    for (; from != channels_; ++from) subtract_some<1>(unit, levels, from, std::exchange(rest, residual_));
    if (partial) fill_in(unit);
  }
  /// After the roles have changed.
  void find_usable(const float* gates);
  /// Whether the loss of channel `from` could throw `to`'s residual past its gate.
  [[nodiscard]] bool needs(std::size_t to, std::size_t from, const float* gates) const;
  /// What the related channels' `levels` predict for one channel; 0 if the shape has no relations.
  [[nodiscard]] float predict(std::size_t to, const float* levels) const;

  /// With no model: one step of normalised least mean squares, which is stable and inverts no matrix.
  void learn(const float* levels, std::uint32_t age);
  /// Makes a channel neither predict nor be predicted, until it is learnt again.
  void forget(std::size_t channel);
  /// Moves the weights that predict a channel `part` of the way to another monitor's.
  void merge(std::size_t channel, const Relations& other, ChannelOrder order, float part);

  [[nodiscard]] const float* residuals() const { return residual_; }
  /// 1 for each channel that is related, as are those that it needs, and else 0.
  [[nodiscard]] const float* usable() const { return kept() ? usable_ : roles_.watched(); }
  /// The weight of channel `from`'s level in the prediction of channel `to`'s.
  [[nodiscard]] float& weight(std::size_t from, std::size_t to) const {
    return weights_[from * channels_ + to];
  }

 private:
  /// Lets its prediction stand in for each channel that was left out, so that no other's residual grows.
  template <class Unit>
  void fill_in(Unit unit) {
    // Such a channel's residual is minus its prediction.
    simd::for_lanes(unit, channels_,
                    [&](auto at) { at.store(inputs_, at(residual_) - at(residual_) * at(related_)); });
    for (std::size_t from = 0; from < channels_; ++from) {
      if (magnitude_bits(inputs_[from]) == 0) continue;
      simd::for_lanes(unit, channels_, [&](auto at) {
        at.store(residual_, at(residual_) + at(&weight(from, 0)) * inputs_[from]);
      });
    }
    multiply(unit, residual_, usable_, residual_);
  }
  template <class Unit>
  const float* multiply(Unit unit, const float* values, const float* mask, float* product) const {
    simd::for_lanes(unit, channels_, [&](auto at) { at.store(product, at(values) * at(mask)); });
    return product;
  }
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
  float* related_ = nullptr;
  float* inputs_ = nullptr;
  const Roles& roles_;
  std::size_t channels_;
};

}  // namespace tailwatch
