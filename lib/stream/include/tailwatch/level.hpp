#pragma once

// A level is a value's distance from its baseline, in units of its channel's scale, and compressed.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "tailwatch/fast_math.hpp"

namespace tailwatch {

/// Scales aim for this mean size of level, so that a normal law is linear out to nearly four deviations.
inline constexpr float mean_level = 0.44F;
inline constexpr float linear_levels = 2;

/// Linear up to 2 and logarithmic beyond, so that a heavy tail becomes an exponential one, and every value,
/// infinity included, ends up within ±129. The logarithm is the float's own bits.
inline float compress(float x) {
  if (magnitude_bits(x) <= magnitude_bits(linear_levels)) return x;
  const auto octaves = static_cast<std::int32_t>(magnitude_bits(x) - magnitude_bits(0.5F));
  return std::copysign(static_cast<float>(octaves) * 0x1p-23F, x);
}

/// Undoes it.
inline float expand(float level) {
  if (magnitude_bits(level) <= magnitude_bits(linear_levels) || is_missing(level)) return level;
  const auto octaves = static_cast<std::int32_t>(std::abs(limited(level, 120)) * 0x1p23F);
  return std::copysign(std::bit_cast<float>(static_cast<std::uint32_t>(octaves) + magnitude_bits(0.5F)),
                       level);
}

/// The scale of a channel that has only ever read `value`: a change of a few per cent is news, a flicker is
/// not.
inline float unmoved_scale(float value) {
  return (magnitude_bits(value) > magnitude_bits(1e-20F) ? std::abs(value) : 1) / 64;
}

/// How many samples a baseline averages, `age` samples after it was set: a small part of what has been seen,
/// since slower changes were not seen often enough to rank. Rows in no order have no drift to follow.
inline float baseline_memory(std::uint32_t age, bool unordered) {
  constexpr std::uint32_t shortest = 32;
  const std::uint32_t longest = unordered ? 8192 : 1024;
  return static_cast<float>(std::min(std::max(age - age / 4, std::min(age, shortest)), longest));
}

}  // namespace tailwatch
