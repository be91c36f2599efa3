#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tailwatch {

/// For merging: which of another monitor's channels each of this one's first `count` is.
struct ChannelOrder {
  std::size_t count;
  std::span<const std::uint16_t> sources = {};  ///< Empty if they are in the same order.

  std::size_t operator[](std::size_t c) const { return sources.empty() ? c : sources[c]; }
};

}  // namespace tailwatch
