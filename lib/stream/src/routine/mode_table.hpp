#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "routine/residual.hpp"

namespace tailwatch {

/// The mean and the spread of something in each operating mode. A mode is a band of another channel's values,
/// which is the source. Zeros have no source.
class ModeTable {
 public:
  /// Lays the modes over the range of channel `c`, unless they still fit it. Returns whether `c` is new.
  bool follow(std::size_t c, float baseline, float deviation);
  /// A number that is no channel's if there is none.
  [[nodiscard]] std::size_t source() const { return std::size_t{source_} - 1; }
  void move_origin(float shift) { offset_ -= shift; }
  void move_source_origin(float shift) { centre_ -= shift; }

  /// Where a value of the source lies among the modes, each of which is 1 wide.
  [[nodiscard]] float mode_of(float value) const { return (value - centre_) / width_ + modes / 2.F; }
  [[nodiscard]] Residual compare(float mode, float x, float least_spread) const;
  /// Takes what `compare` gave. Returns the part of its offset that was too large to learn.
  float learn(float x, const Residual& residual);

 private:
  static constexpr std::size_t modes = 12;
  struct Mode {
    float mean;
    float variance;
  };
  static std::size_t place_of(float mode);

  std::array<Mode, modes> modes_;
  std::array<std::uint16_t, modes> visits_;
  float offset_;    ///< The first value, which is taken off all.
  float variance_;  ///< Over all modes.
  float centre_;
  float width_;
  std::uint16_t age_;
  std::uint16_t source_;  ///< From 1.
};

}  // namespace tailwatch
