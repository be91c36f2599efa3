#include "expectation/relations.hpp"

#include <algorithm>
#include <cmath>

namespace tailwatch {
namespace {

/// The last value stands in for a missing one, and may be off by about this many units of level.
constexpr float stand_in_error = 4;
/// The learning rate halves by this age, and falls no lower than this, so that relations can still drift.
constexpr float halving_age = 256;
constexpr float slowest_rate = 0.003F;

}  // namespace

Relations::Relations(Memory& memory, float* levels, const FrontEnd& front_end)
    : residual_(levels), present_(front_end.present()), channels_(memory.shape.channels) {
  if (!has(memory.shape.features, FeatureId::relation)) return;
  weights_ = memory.section(Section::relations).take<float>();
  residual_ = memory.scratch.take<float>(channels_);
  usable_ = memory.scratch.take<float>(channels_);
  std::fill_n(usable_, channels_, 1.F);
}

void Relations::bridge_gaps(const FrontEnd& front_end, const float* gates, Baselines& baselines) {
  const float* const levels = baselines.levels();
  std::copy_n(present_, channels_, usable_);
  for (std::size_t gone = 0; gone < channels_; ++gone) {
    if (front_end.missing(gone) == 0) continue;
    float predicted = 0;
    for (std::size_t c = 0; c < channels_; ++c) {
      predicted += weight(c, gone) * levels[c] * present_[c];
      if (c == gone || stand_in_error * std::abs(weight(gone, c)) > gates[c]) usable_[c] = residual_[c] = 0;
    }
    if (front_end.missing(gone) >= FrontEnd::long_gap) baselines.replace_level(gone, predicted);
  }
}

void Relations::learn(const float* levels, const float* present, std::uint32_t age) {
  float energy = 0.25F * static_cast<float>(channels_);
  for (std::size_t c = 0; c < channels_; ++c) energy += levels[c] * levels[c];
  const float rate = std::max(halving_age / (halving_age + static_cast<float>(age)), slowest_rate) / energy;
  simd::run([&](auto unit) {
    for (std::size_t from = 0; from < channels_; ++from) {
      float* const weights = &weight(from, 0);
      const float step = rate * levels[from] * present[from];
      simd::for_lanes(unit, channels_,
                      [&](auto at) { at.store(weights, at(weights) + at(residual_) * step); });
      weight(from, from) = 0;
    }
  });
}

void Relations::merge(std::size_t channel, const Relations& other, ChannelOrder order, float part) {
  for (std::size_t from = 0; from < order.count && kept(); ++from)
    weight(from, channel) += (other.weight(order[from], order[channel]) - weight(from, channel)) * part;
}

}  // namespace tailwatch
