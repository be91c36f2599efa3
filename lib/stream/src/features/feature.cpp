#include "features/feature.hpp"

#include <algorithm>
#include <cmath>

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

float level_gate(const Signals& signals, std::size_t channel, float sign) {
  // A normal law's stands in until it is learnt.
  constexpr float normal_gate = 1.5F;
  // A switch, or a machine that is on or off, is at its gates all the time.
  constexpr float least_gate = 1;
  const float gate =
      signals.level_gates[channel + (std::signbit(sign) ? signals.front_end.sample().size() : 0)];
  if (!is_finite(gate)) return normal_gate;
  const float half_step = std::min(signals.baselines.resolution(channel), linear_levels) / 2;
  const bool rests = gate < half_step && signals.level_gates[channel] < half_step;
  return rests ? half_step : std::max(gate + half_step, least_gate);
}

float coarse_scale(const Signals& signals, std::size_t channel, float least_scale) {
  constexpr float most_bits_per_step = 5;
  return std::max(least_scale,
                  std::min(signals.baselines.resolution(channel), linear_levels) * (1 / most_bits_per_step));
}

}  // namespace tailwatch
