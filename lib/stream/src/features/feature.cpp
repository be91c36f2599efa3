#include "features/feature.hpp"

#include <algorithm>

namespace tailwatch {

float level_persistence(const Signals& signals, std::size_t channel) {
  // In a random walk, the squared ratio of level to step grows with time.
  constexpr float samples_per_ratio = 16;
  constexpr float largest_ratio = 128;
  if (signals.step_gates == nullptr) return 1;
  const float width =
      signals.level_gates[channel] + signals.level_gates[signals.front_end.sample().size() + channel];
  const float ratio = width / (2 * signals.step_gates[channel] + 1e-3F);
  return ratio > 1 ? 1 + samples_per_ratio * (std::min(ratio * ratio, largest_ratio) - 1) : 1;
}

float coarse_scale(const Signals& signals, std::size_t channel, float least_scale) {
  constexpr float most_bits_per_step = 5;
  return std::max(least_scale,
                  std::min(signals.baselines.resolution(channel), linear_levels) * (1 / most_bits_per_step));
}

}  // namespace tailwatch
