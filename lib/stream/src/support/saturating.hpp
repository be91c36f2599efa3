#pragma once

#include <algorithm>
#include <cstdint>

namespace tailwatch {

/// For counts of samples, which a device may run long enough to overflow.
constexpr std::uint32_t saturating_add(std::uint32_t count, std::uint32_t more) {
  return count + std::min(more, UINT32_MAX - count);
}

}  // namespace tailwatch
