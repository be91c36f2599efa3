#pragma once

#include <cstddef>
#include <cstdint>

#include "tailwatch/table.hpp"

namespace tailwatch {

/// The places where healthy rows gather. It views a table: the number of groups, a factor for each channel's
/// level, then the groups, most visited first. A group is four centres, interleaved.
class Modes {
 public:
  /// An empty table gives no modes.
  bool open(Table table, std::size_t channels);
  [[nodiscard]] bool empty() const { return groups_ == 0; }

  struct Nearest {
    float squared_distance;
    std::uint32_t mode;
  };
  /// The search may end early, once it has found a centre within a squared distance of `near_enough`.
  [[nodiscard, gnu::noinline]] Nearest nearest(const float* levels, float near_enough) const;
  /// How far one channel is from a mode's centre.
  [[nodiscard]] float offset(const float* levels, std::size_t mode, std::size_t c) const {
    return levels[c] * factors_[c] - group(mode / group_size)[group_size * c + mode % group_size];
  }

 private:
  static constexpr std::size_t group_size = 4;

  [[nodiscard]] const float* group(std::size_t i) const {
    return factors_ + channels_ * (1 + group_size * i);
  }

  const float* factors_ = nullptr;
  std::uint16_t groups_ = 0;
  std::uint16_t channels_ = 0;
};

}  // namespace tailwatch
