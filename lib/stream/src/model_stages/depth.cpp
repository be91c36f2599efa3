#include "tailwatch/depth.hpp"

#include <algorithm>
#include <cmath>

#include "tailwatch/fast_math.hpp"

namespace tailwatch {

Reach rank_depths(const FrozenMargins& margins, std::span<const SeenRange> seen,
                  std::span<const float> sample, std::span<float> depths) {
  const auto offset = [&](std::size_t i) { return limited(sample[i], largest_value) - seen[i].median; };
  float shrink = 1;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if (!(sample[i] > seen[i].most || sample[i] < seen[i].least)) continue;
    const float share = ((offset(i) > 0 ? seen[i].most : seen[i].least) - seen[i].median) / offset(i);
    // A tail that ends at the median gives no scale to draw back by.
    if (share > 0) shrink = std::min(shrink, share);
  }
  float radius = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const float value = shrink < 1 ? seen[i].median + shrink * offset(i) : sample[i];
    const float upper = margins.rank(i, value, Side::upper);
    const float lower = upper > 2 ? 1 : margins.rank(i, value, Side::lower);
    depths[i] = upper >= lower ? fast_log2(upper) : -fast_log2(lower);
    radius = std::max(radius, std::fabs(depths[i]));
  }
  return {radius, shrink};
}

void to_angle(std::span<const float> depths, const AngleScale& scale, std::span<float> angle) {
  float largest = 1e-20F;
  for (std::size_t i = 0; i < depths.size(); ++i) {
    const float power =
        static_cast<float>(scale.powers[2 * i + (depths[i] < 0 ? 1 : 0)]) * AngleScale::power_unit;
    const auto scaled = [&](float depth) { return power > 0 ? fast_exp2(power * depth) - 1 : depth; };
    const float size = scaled(std::fabs(depths[i])) / scaled(scale.pivot);
    angle[i] = depths[i] < 0 ? -size : size;
    largest = std::max(largest, size);
  }
  for (float& component : angle) component /= largest;
}

void to_position(std::span<const float> depths, std::span<float> position) {
  constexpr float deepest = 16;
  for (std::size_t i = 0; i < depths.size(); ++i) position[i] = limited(depths[i] / deepest, 1);
}

float excess_depth(std::span<const float> depths, float floor) {
  float sum = 0;
  for (const float depth : depths) sum += std::max(std::fabs(depth) - floor, 0.0F);
  return sum;
}

void to_deviations(std::span<const SeenRange> seen, std::span<const float> sample,
                   std::span<float> deviations) {
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const float spreads = limited((sample[i] - seen[i].median) * seen[i].inverse_spread, 1e15F);
    deviations[i] = is_missing(spreads) ? 0 : spreads - limited(spreads, 0.5F);
  }
}

}  // namespace tailwatch
