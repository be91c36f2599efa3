#include "modes_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tailwatch/fit/random.hpp"
#include "tailwatch/fit/table_writer.hpp"

namespace tailwatch::fit {
namespace {

constexpr Eigen::Index rows_per_mode = 12;
constexpr Eigen::Index most_modes = 256;
/// Bounds the table at 32 KB, and the search that a sample can cost.
constexpr Eigen::Index most_mode_values = 8192;
constexpr Eigen::Index most_clustered_values = 1 << 18;
constexpr int lloyd_rounds = 4;

/// Points are worked on this many at a time, one in each lane of some vector registers.
constexpr Eigen::Index tile_points = 32;
using TileValues = Eigen::Array<float, tile_points, 1>;
using Tiles = Eigen::Array<float, tile_points, Eigen::Dynamic>;

/// Rows laid out tile by tile: a column is one channel of one tile. The last tile is filled up with zeros.
class TiledPoints {
 public:
  explicit TiledPoints(const Rows& points)
      : channels_(points.cols()),
        values_(Tiles::Zero(tile_points, (points.rows() + tile_points - 1) / tile_points * channels_)) {
    for (Eigen::Index i = 0; i < points.rows(); ++i)
      values_.row(i % tile_points).segment(i / tile_points * channels_, channels_) = points.row(i);
  }

  [[nodiscard]] Eigen::Index tiles() const { return values_.cols() / channels_; }

  /// Squared.
  [[nodiscard, gnu::always_inline]] TileValues distances(Eigen::Index tile, const float* centre) const {
    TileValues sum = (values_.col(tile * channels_) - centre[0]).square();
    for (Eigen::Index c = 1; c < channels_; ++c)
      sum += (values_.col(tile * channels_ + c) - centre[c]).square();
    return sum;
  }

 private:
  Eigen::Index channels_;
  Tiles values_;
};

/// The place at which the running sum of `weights` reaches `left`, which loses the weights before it.
template <class Weights>
Eigen::Index place_of_share(const Weights& weights, double& left) {
  Eigen::Index place = 0;
  while (place + 1 < weights.size() && left > weights[place]) left -= weights[place++];
  return place;
}

/// k-means++: each centre is a row drawn in proportion to its squared distance from those before.
Rows seed_centres(const Rows& points, const TiledPoints& tiled, Eigen::Index count, Random& random) {
  Rows centres(count, points.cols());
  Tiles distances = Tiles::Zero(tile_points, tiled.tiles());
  distances.reshaped().head(points.rows()).setConstant(1e6F);
  Eigen::ArrayXd sums = distances.colwise().sum().transpose().cast<double>();
  for (Eigen::Index k = 0; k < count; ++k) {
    double left = random.uniform() * sums.sum();
    if (left <= 0) return centres.topRows(k);
    const Eigen::Index drawn = place_of_share(sums, left);
    const Eigen::Index row = drawn * tile_points + place_of_share(distances.col(drawn), left);
    centres.row(k) = points.row(std::min(row, points.rows() - 1));
    for (Eigen::Index tile = 0; tile < tiled.tiles(); ++tile) {
      distances.col(tile) = distances.col(tile).min(tiled.distances(tile, &centres(k, 0)));
      sums[tile] = distances.col(tile).sum();
    }
  }
  return centres;
}

/// Moves each centre to the mean of its rows, and returns how many those are.
Eigen::VectorXf lloyd_round(const Rows& points, const TiledPoints& tiled, Rows& centres) {
  Rows sums = Rows::Zero(centres.rows(), centres.cols());
  Eigen::VectorXf sizes = Eigen::VectorXf::Zero(centres.rows());
  for (Eigen::Index tile = 0; tile < tiled.tiles(); ++tile) {
    TileValues least = TileValues::Constant(INFINITY);
    TileValues nearest = TileValues::Zero();
    for (Eigen::Index k = 0; k < centres.rows(); ++k) {
      const TileValues distances = tiled.distances(tile, &centres(k, 0));
      // k where this centre is nearer, and else at most 0: unlike a choice, Eigen does this in vectors.
      nearest = nearest.max(((least - distances) * 1e30F).min(static_cast<float>(k)));
      least = least.min(distances);
    }
    for (Eigen::Index i = tile * tile_points; i < std::min((tile + 1) * tile_points, points.rows()); ++i) {
      const auto k = static_cast<Eigen::Index>(nearest[i % tile_points]);
      sums.row(k) += points.row(i);
      sizes[k] += 1;
    }
  }
  for (Eigen::Index k = 0; k < centres.rows(); ++k) {
    if (sizes[k] > 0) centres.row(k) = sums.row(k) / sizes[k];
  }
  return sizes;
}

}  // namespace

Eigen::Index modes_stride(Eigen::Index rows, Eigen::Index channels) {
  return 1 + rows * channels / most_clustered_values;
}

wire::Bytes fit_modes(const Rows& levels, const std::vector<Eigen::Index>& places, std::uint64_t seed) {
  const Eigen::Index rows = std::ssize(places);
  const Eigen::Index channels = levels.cols();
  const Eigen::Index count =
      std::min({rows / rows_per_mode, most_mode_values / channels, 32 * channels, most_modes});
  if (count < 4) return {};

  // Every channel spreads alike, as long as it spreads at all.
  Eigen::RowVectorXf factors = Eigen::RowVectorXf::Zero(channels);
  for (const Eigen::Index place : places) factors += levels.row(place).cwiseAbs2();
  factors = (factors.array() / static_cast<float>(rows)).sqrt().max(0.02F).inverse();
  const Rows points = levels(places, Eigen::all).array().rowwise() * factors.array();

  Random random(seed);
  const TiledPoints tiled(points);
  Rows centres = seed_centres(points, tiled, count, random);
  Eigen::VectorXf sizes;
  for (int round = 0; round < lloyd_rounds; ++round) sizes = lloyd_round(points, tiled, centres);

  // A centre on a lone row would make that outlier normal.
  std::vector<Eigen::Index> order(static_cast<std::size_t>(centres.rows()));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](Eigen::Index a, Eigen::Index b) { return sizes[a] > sizes[b]; });
  while (order.size() > 1 && sizes[order.back()] < 2) order.pop_back();
  while (order.size() % 4 != 0) order.push_back(order.back());

  TableWriter table;
  table.value(static_cast<std::uint32_t>(order.size() / 4));
  table.array(std::span(factors.data(), static_cast<std::size_t>(channels)));
  for (std::size_t group = 0; group < order.size(); group += 4) {
    for (Eigen::Index c = 0; c < channels; ++c) {
      for (std::size_t i = 0; i < 4; ++i) table.value(centres(order[group + i], c));
    }
  }
  return table.finish();
}

}  // namespace tailwatch::fit
