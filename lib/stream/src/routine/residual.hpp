#pragma once

#include <algorithm>
#include <cstdint>

namespace tailwatch {

/// How far a channel is from what some context leads one to expect.
struct Residual {
  float offset = 0;  ///< In the sensor's units.
  float spread = 0;  ///< Its usual size in this context; 0 if the context is not known yet.
  float mode = 0;    ///< Where the context lies if it is a mode; for a whole hour, its mean level.
};

/// The weight of the latest of `count` values in a mean that remembers at most `memory` of them.
inline float weight_in_mean(std::uint32_t count, std::uint32_t memory) {
  return 1 / static_cast<float>(std::clamp<std::uint32_t>(count, 1, memory));
}

}  // namespace tailwatch
