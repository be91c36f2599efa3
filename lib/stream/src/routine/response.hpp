#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tailwatch {

/// A channel's level now, and delayed by about 3, 9 and 25 blocks.
struct Lags {
  static constexpr std::size_t count = 4;
  std::array<float, count> levels;

  /// What came before a gap is not known, and is taken to have been the same.
  void take(float level, bool after_gap) {
    if (after_gap) levels.fill(level);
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
