#pragma once

#include <algorithm>
#include <cstdint>

namespace tailwatch {

/// A run of samples in which something goes on, beside the longest of such runs that have ended.
struct Spell {
  std::uint16_t length;
  std::uint16_t usual;

  void set(std::uint32_t samples) {
    length = static_cast<std::uint16_t>(std::min<std::uint32_t>(samples, UINT16_MAX));
  }
  /// The length past which it is `times` the usual, and at least `least`.
  [[nodiscard]] std::uint32_t limit(std::uint32_t least, std::uint32_t times) const {
    return std::max(least, times * usual);
  }
  /// One spell teaches no more than `most`, so that an outage does not hide the next.
  void end(std::uint32_t most) {
    constexpr int spells_remembered = 1024;
    if (length == 0) return;
    usual = static_cast<std::uint16_t>(
        std::max<std::uint32_t>(usual - usual / spells_remembered, std::min<std::uint32_t>(length, most)));
    length = 0;
  }
};

}  // namespace tailwatch
