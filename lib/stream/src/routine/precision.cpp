#include "routine/precision.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/simd.hpp"

namespace tailwatch {
namespace {

/// Each channel is taken to have this part of its variance as noise of its own, which keeps the matrix well
/// enough conditioned for floats.
constexpr float ridge = 1e-3F;
/// A block teaches no more than if its squared Mahalanobis distance were this, for each channel.
constexpr float most_distance = 16;

}  // namespace

Precision::Precision(Arena& state, Arena& scratch, std::size_t channels)
    : matrix_(state.take<float>(channels * channels)),
      units_(state.take<float>(channels)),
      levels_(scratch.take<float>(channels)),
      products_(scratch.take<float>(channels)),
      residuals_(scratch.take<float>(channels)),
      channels_(channels) {}

void Precision::forget(std::size_t c) {
  // The others are left with the regression that they would have had without it.
  if (is_sound(c)) {
    std::memcpy(products_, &at(c, 0), channels_ * sizeof(float));
    downdate(1 / at(c, c), 1);
  }
  for (std::size_t other = 0; other < channels_; ++other) at(c, other) = at(other, c) = 0;
  at(c, c) = 1;
  units_[c] = 0;
}

bool Precision::is_sound(std::size_t c) const { return at(c, c) > 0 && at(c, c) < 1e3F / ridge; }

void Precision::extend(const Precision& narrower) {
  std::copy_n(narrower.units_, narrower.channels_, units_);
  for (std::size_t c = 0; c < narrower.channels_; ++c)
    std::copy_n(&narrower.at(c, 0), narrower.channels_, &at(c, 0));
}

void Precision::add_row(std::size_t row, float factor) {
  const float* const weights = &at(row, 0);
  simd::for_lanes(channels_, [&](auto at) { at.store(products_, at(products_) + at(weights) * factor); });
}

void Precision::downdate(float factor, float growth) {
  simd::run([&](auto unit) {
    for (std::size_t i = 0; i < channels_; ++i) {
      float* const row = &at(i, 0);
      // The product comes first, so that the matrix stays exactly symmetric.
      simd::for_lanes(unit, channels_, [&, own = products_[i]](auto at) {
        at.store(row, (at(row) - at(products_) * own * factor) * growth);
      });
    }
  });
}

void Precision::update(const float* left_out, std::uint32_t now, float rate) {
  std::fill_n(products_, channels_, 0.F);
  for (std::size_t c = 0; c < channels_; ++c) add_row(c, levels_[c]);
  for (std::size_t c = 0; c < channels_; ++c) {
    if (left_out[c] == 0) continue;
    // Its prediction stands in for it, with a residual of the usual size so that its variance is kept.
    residuals_[c] = products_[c] / at(c, c);
    const bool above = (now * 2654435761U >> (13 + c % 16) & 1) != 0;
    const float move = (above ? 1.F : -1.F) / std::sqrt(at(c, c)) - residuals_[c];
    levels_[c] += move;
    add_row(c, move);
  }
  float distance = 0;
  for (std::size_t c = 0; c < channels_; ++c) {
    if (left_out[c] == 0) residuals_[c] = products_[c] / at(c, c);
    distance += products_[c] * levels_[c];
  }
  if (rate == 0 || !(distance >= 0 && distance < largest_value)) return;
  const float weight =
      rate * std::min(1.F, most_distance * static_cast<float>(channels_) / (distance + 1e-6F));
  downdate(weight / (1 - rate + weight * distance), 1 / (1 - rate));
}

void Precision::maintain(std::size_t c, float deviation, float rate) {
  // Rounding, or a damaged state, has broken it.
  if (!is_sound(c)) forget(c);
  if (deviation > 0 && units_[c] > 0) {
    const float growth = std::clamp(deviation / units_[c], 0.5F, 2.F);
    const float factor = std::min(growth, std::sqrt(2 / ridge / at(c, c)));
    for (std::size_t other = 0; other < channels_; ++other) {
      at(c, other) *= factor;
      at(other, c) *= factor;
    }
    deviation = units_[c] * growth;
  }
  if (deviation > 0) units_[c] = deviation;
  const float noise = rate * static_cast<float>(channels_) * (units_[c] > 0 ? ridge : 1);
  std::memcpy(products_, &at(c, 0), channels_ * sizeof(float));
  downdate(noise / (1 + noise * at(c, c)), 1);
}

}  // namespace tailwatch
