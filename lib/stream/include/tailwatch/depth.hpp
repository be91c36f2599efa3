#pragma once

// A value's depth is `log2(V)` in its nearer tail, negative in the lower one: 10 for a value higher than all
// but one in a thousand, -10 for one as low, and 0 if it is missing or constant. A classifier's features come
// from these.

#include <cstdint>
#include <span>

#include "tailwatch/margins.hpp"

namespace tailwatch {

/// The values that training saw in a channel.
struct SeenRange {
  float least;
  float median;
  float most;
  float inverse_spread;  ///< Of the middle four fifths.
};

struct Reach {
  float radius;  ///< The largest size among the depths.
  float shrink;  ///< What the sample was drawn back by; 1 if it was not.
};

/// Fills `depths`. A sample beyond what was seen is first drawn straight back towards the medians until it is
/// not: each tail would be extrapolated at a rate of its own, and that would turn the angle of a larger event
/// of a known kind.
Reach rank_depths(const FrozenMargins& margins, std::span<const SeenRange> seen,
                  std::span<const float> sample, std::span<float> depths);

/// The scale on which each tail enters an angle. `V^power` suits a heavy tail. A power of 0 is the limit, the
/// depth itself, which suits a light one: there a little noise multiplies `V` many times over.
struct AngleScale {
  static constexpr float power_unit = 1.0F / 128;

  std::span<const std::uint8_t> powers;  ///< For each channel, its upper tail's and then its lower one's.
  float pivot = 1;                       ///< The depth at which all scales agree.
};

/// The signed angle in the sup norm. `angle` may be the same memory as `depths`.
void to_angle(std::span<const float> depths, const AngleScale& scale, std::span<float> angle);

/// Depths brought within the range of an angle, keeping their size.
void to_position(std::span<const float> depths, std::span<float> position);

// The rest serves tables of earlier releases, which have known directions in place of a Support.

/// The sum of what is left of each depth's size past `floor`: how rare the sample is, were its channels
/// independent.
float excess_depth(std::span<const float> depths, float floor);

/// How far each value is beyond its channel's usual values, in spreads. Unlike ranks, these keep their
/// proportions at any distance.
void to_deviations(std::span<const SeenRange> seen, std::span<const float> sample,
                   std::span<float> deviations);

/// Deviations shorter than this may be noise, whose direction says nothing: five standard deviations, if it
/// is normal.
inline constexpr float beyond_noise = 1.5F;

}  // namespace tailwatch
