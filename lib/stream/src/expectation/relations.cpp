#include "expectation/relations.hpp"

#include <algorithm>
#include <cmath>

namespace tailwatch {
namespace {

/// A predictor that is left out may have had a level of about this size.
constexpr float largest_level = 3;
/// The learning rate halves by this age, and falls no lower than this, so that relations can still drift.
constexpr float halving_age = 256;
constexpr float slowest_rate = 0.003F;

}  // namespace

Relations::Relations(Memory& memory, float* levels, const Roles& roles)
    : residual_(levels), roles_(roles), channels_(memory.shape.channels) {
  if (!has(memory.shape.features, FeatureId::relation)) return;
  weights_ = memory.section(Section::relations).take<float>();
  for (float** array : {&residual_, &usable_, &related_, &inputs_})
    *array = memory.scratch.take<float>(channels_);
}

bool Relations::needs(std::size_t to, std::size_t from, const float* gates) const {
  const float size = std::abs(weight(from, to));
  // A gate that has yet to be set is negative.
  return size > 0 && largest_level * size > gates[to];
}

void Relations::find_usable(const float* gates) {
  for (std::size_t c = 0; c < channels_; ++c) usable_[c] = related_[c] = roles_.is_related(c) ? 1 : 0;
  for (std::size_t gone = 0; gone < channels_; ++gone) {
    for (std::size_t c = 0; c < channels_ && !roles_.is_related(gone); ++c) {
      if (needs(c, gone, gates)) usable_[c] = 0;
    }
  }
}

float Relations::predict(std::size_t to, const float* levels) const {
  float sum = 0;
  for (std::size_t from = 0; from < channels_ && kept(); ++from)
    sum += weight(from, to) * levels[from] * related_[from];
  return sum;
}

void Relations::forget(std::size_t channel) {
  for (std::size_t c = 0; c < channels_ && kept(); ++c) weight(c, channel) = weight(channel, c) = 0;
}

void Relations::learn(const float* levels, std::uint32_t age) {
  float energy = 0.25F * static_cast<float>(channels_);
  for (std::size_t c = 0; c < channels_; ++c) energy += levels[c] * levels[c] * related_[c];
  const float rate = std::max(halving_age / (halving_age + static_cast<float>(age)), slowest_rate) / energy;
  simd::run([&](auto unit) {
    for (std::size_t from = 0; from < channels_; ++from) {
      float* const weights = &weight(from, 0);
      const float step = rate * levels[from] * related_[from];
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
