#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace tailwatch {

/// A channel's level now, and delayed by about 3, 9 and 25 blocks.
struct Lags {
  static constexpr std::size_t count = 4;
  std::array<float, count> levels;

  std::uint32_t unsettled;  ///< Grows with each block that is missed, and falls with each that is taken.

  /// They still show what came before a gap. A block or two can be missed at no cost.
  [[nodiscard]] bool settled() const { return unsettled <= 2 * miss_cost; }
  void miss(bool broken) {
    unsettled = broken ? most_unsettled : std::min(unsettled + miss_cost, most_unsettled);
  }
  static constexpr std::uint32_t miss_cost = 4;
  static constexpr std::uint32_t most_unsettled = 72;

  void take(float level) {
    if (unsettled != 0) --unsettled;
    levels[0] = level;
    levels[1] += (levels[0] - levels[1]) * (1.F / 3);
    levels[2] += (levels[1] - levels[2]) * (1.F / 6);
    levels[3] += (levels[2] - levels[3]) * (1.F / 16);
  }
};

/// How a channel answers its driver after a delay, by least squares on the driver's lags. Zeros predict 0.
class Response {
 public:
  [[nodiscard]] float predict(const Lags& lags) const;
  void learn(float target, const Lags& lags);

 private:
  using Vector = std::array<float, Lags::count>;
  std::array<Vector, Lags::count> gram_;
  Vector products_;  ///< Of each lag with the target.
  Vector weights_;
  std::uint32_t age_;
};

}  // namespace tailwatch
