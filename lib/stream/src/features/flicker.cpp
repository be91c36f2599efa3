#include "features/flicker.hpp"

#include <algorithm>
#include <cmath>

namespace tailwatch {
namespace {

/// A step under this part of the reading is a last digit in any base.
constexpr float small_part = 1.F / 32;
/// Whole numbers under this are flags and counts, for which a step of one is no mere digit.
constexpr float least_reading = 4;
/// A flag or a count that keeps its new value for this many samples has really changed.
constexpr std::size_t held_rows = 8;

bool is_last_digit(float step, float reading) {
  if (step <= reading * small_part) return true;
  if (step > 0.5F && reading < least_reading) return false;
  for (int decimals = 0; decimals < 6 && step < 0.99F; ++decimals) step *= 10;
  return std::abs(step - 1) < 0.01F;
}

}  // namespace

bool is_flicker(const Signals& signals, std::size_t channel) {
  const float resolution = signals.baselines[channel].resolution;
  const float rest = signals.baselines.baseline(channel);
  const float value = signals.values[channel];
  const float distance = std::abs(value - rest);
  if (distance > 1.5F * resolution && resolution > 0) return false;
  const std::size_t side = value < rest ? signals.front_end.sample().size() : 0;
  const float gate_in_steps =
      resolution > 0 ? signals.level_gates[channel + side] / signals.baselines.resolution(channel) : 0;
  const float step = resolution > 0 ? resolution : distance;
  if (gate_in_steps > 1.5F) return false;
  if (is_last_digit(step, std::abs(signals.front_end.origins()[channel] + rest))) return true;
  // A flag that is often set is ranked well enough.
  if (gate_in_steps > 0.5F) return false;
  if (2 * distance <= step) return true;
  return step < 1.01F && !signals.front_end.window.is_still(channel, value, held_rows);
}

}  // namespace tailwatch
