#pragma once

#include <chrono>
#include <cstdint>

namespace tailwatch::gateway {

/// Seconds on a clock that never jumps, for timers.
inline double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Nanoseconds since 1970, for samples that bring no time.
inline std::int64_t wall_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace tailwatch::gateway
