#pragma once

#include "tailwatch/depth.hpp"
#include "tailwatch/fit/classes.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::fit {

/// A classifier's margins, and the depths that the device will get from them.
class Ranking {
 public:
  /// `rows` must outlive it.
  Ranking(const Rows& rows, std::size_t knots, std::uint64_t seed);
  Ranking(const Ranking&) = delete;
  Ranking& operator=(const Ranking&) = delete;

  [[nodiscard]] const wire::Bytes& margin_table() const { return table_; }
  [[nodiscard]] std::span<const SeenRange> seen() const { return seen_; }

  [[nodiscard]] Rows depths(const Places& places) const;
  /// Of every row; NaN for one with no label. In a large table, most rows well short of the `k` farthest get
  /// 0.
  [[nodiscard]] Eigen::VectorXf radii(const Classes& classes, Eigen::Index k) const;
  /// For each tail, in the order of an AngleScale.
  [[nodiscard]] std::vector<bool> heavy_tails() const;

 private:
  [[nodiscard]] FrozenMargins margins() const;
  /// For each channel, the last value in one tail that is short of this depth.
  [[nodiscard]] Eigen::RowVectorXf gates(float depth, Side side) const;

  const Rows& rows_;
  wire::Bytes table_;
  std::vector<SeenRange> seen_;
};

}  // namespace tailwatch::fit
