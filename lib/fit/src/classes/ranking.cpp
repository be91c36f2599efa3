#include "ranking.hpp"

#include <algorithm>
#include <cmath>

#include "sorting.hpp"
#include "steady_tails.hpp"
#include "tailwatch/fast_math.hpp"
#include "tailwatch/fit/extremes.hpp"
#include "tailwatch/fit/margins.hpp"

namespace tailwatch::fit {
namespace {

std::vector<SeenRange> seen_ranges(const Rows& rows) {
  constexpr Eigen::Index rows_for_median = 20000;
  Eigen::RowVectorXf least = Eigen::RowVectorXf::Constant(rows.cols(), largest_value);
  Eigen::RowVectorXf most = -least;
  for (const auto& row : rows.rowwise()) {
    least = row.array().isFinite().select(least.cwiseMin(row), least);
    most = row.array().isFinite().select(most.cwiseMax(row), most);
  }
  std::vector<SeenRange> ranges;
  for (Eigen::Index j = 0; j < rows.cols(); ++j) {
    const Eigen::VectorXf some = rows(Eigen::seq(0, Eigen::last, rows.rows() / rows_for_median + 1), j);
    const Eigen::VectorXf values = sorted_values(some.array().isFinite().select(some, NAN));
    if (values.size() == 0) {
      ranges.push_back({0, 0, 0, 1});
      continue;
    }
    // A channel that seldom moves is measured by its range, and one that never did by its own unit.
    float spread = values[values.size() * 9 / 10] - values[values.size() / 10];
    if (!(spread > 1e-30F)) spread = (most[j] - least[j]) / 4;
    ranges.push_back({least[j], values[values.size() / 2], most[j], spread > 1e-30F ? 1 / spread : 1});
  }
  return ranges;
}

}  // namespace

Ranking::Ranking(const Rows& rows, std::size_t knots, std::uint64_t seed) : rows_(rows) {
  // Steadying takes copies and sorts, and so many rows give steady ranks far out without it.
  constexpr Eigen::Index most_steadied_values = 1 << 22;
  const Rows steadied = rows.size() <= most_steadied_values ? with_steady_tails(rows, seed) : Rows();
  const Rows& source = steadied.size() > 0 ? steadied : rows;
  table_ = fit_margins(source, Sides::both, knots);
  seen_ = seen_ranges(source);
}

FrozenMargins Ranking::margins() const { return FrozenMargins::open(table_, seen_.size()).value(); }

Rows Ranking::depths(const Places& places) const {
  const FrozenMargins frozen = margins();
  Rows depths(places.size(), rows_.cols());
  for (Eigen::Index i = 0; i < depths.rows(); ++i) {
    rank_depths(frozen, seen_, sample_of(rows_, places[static_cast<std::size_t>(i)]),
                {depths.row(i).data(), seen_.size()});
  }
  return depths;
}

Eigen::RowVectorXf Ranking::gates(float depth, Side side) const {
  const FrozenMargins frozen = margins();
  Eigen::RowVectorXf gates(rows_.cols());
  for (std::size_t channel = 0; channel < seen_.size(); ++channel) {
    float inner = seen_[channel].median;
    float outer = side == Side::upper ? seen_[channel].most : seen_[channel].least;
    for (int halving = 0; halving < 40; ++halving) {
      const float middle = inner / 2 + outer / 2;
      (fast_log2(frozen.rank(channel, middle, side)) < depth ? inner : outer) = middle;
    }
    gates[static_cast<Eigen::Index>(channel)] = inner;
  }
  return gates;
}

Eigen::VectorXf Ranking::radii(const Classes& classes, Eigen::Index k) const {
  constexpr std::size_t always_ranked = 20000;  // Of each class, evenly spread.
  const FrozenMargins frozen = margins();
  std::vector<float> depths(seen_.size());
  const auto radius_of = [&](Eigen::Index i) {
    return rank_depths(frozen, seen_, sample_of(rows_, i), depths).radius;
  };
  Eigen::VectorXf radii = Eigen::VectorXf::Constant(rows_.rows(), NAN);
  Places skipped;
  for (const Places& members : members_of(classes.ids, classes.count())) {
    const std::size_t stride = members.size() / always_ranked + 1;
    for (std::size_t i = 0; i < members.size(); ++i) {
      radii[members[i]] = i % stride == 0 ? radius_of(members[i]) : 0;
      if (i % stride != 0) skipped.push_back(members[i]);
    }
  }
  // The k-th largest radius so far can only be short of the true one.
  const float depth = radii[largest(radii, k).back()];
  const Eigen::RowVectorXf upper = gates(depth, Side::upper);
  const Eigen::RowVectorXf lower = gates(depth, Side::lower);
  for (const Eigen::Index i : skipped) {
    if ((rows_.row(i).array() > upper.array() || rows_.row(i).array() < lower.array()).any())
      radii[i] = radius_of(i);
  }
  return radii;
}

std::vector<bool> Ranking::heavy_tails() const {
  // A tail is heavy if going past its end by the channel's whole range makes a value only some times rarer.
  const float limit = 128 * static_cast<float>(rows_.rows());
  const FrozenMargins frozen = margins();
  std::vector<bool> heavy;
  for (std::size_t channel = 0; channel < seen_.size(); ++channel) {
    const float range = seen_[channel].most - seen_[channel].least;
    heavy.push_back(frozen.rank(channel, seen_[channel].most + range, Side::upper) < limit);
    heavy.push_back(frozen.rank(channel, seen_[channel].least - range, Side::lower) < limit);
  }
  return heavy;
}

}  // namespace tailwatch::fit
