#include "support_limits.hpp"

#include <algorithm>
#include <cmath>

#include "tailwatch/fit/classes.hpp"
#include "tailwatch/fit/extremes.hpp"
#include "tailwatch/fit/quantile.hpp"

namespace tailwatch::fit {
namespace {

/// A quantile that a few dozen rows can give.
constexpr double usual_share = 0.95;

struct HeldOutDistances {
  std::vector<double> lengths;
  std::vector<double> peaks;
};

/// Each row's distance from the shape of the others. Whole blocks are held out, since neighbouring rows may
/// share samples or a slow drift, and would vouch for each other.
HeldOutDistances held_out_distances(const Cluster& cluster, const ShapeFitter& fitter) {
  // Blocks are long, and three quarters of the rows give nearly the shape of all.
  constexpr Eigen::Index blocks = 4;
  const Eigen::Index rows = cluster.rows.rows();
  if (rows < 2) return {{0}, {0}};
  const Eigen::ArrayXi block_of =
      Eigen::ArrayXi::NullaryExpr(rows, [&](Eigen::Index i) { return static_cast<int>(i * blocks / rows); });
  HeldOutDistances distances;
  for (int block = 0; block < blocks; ++block) {
    const auto entries = fitter.entries(cluster.positions(places_where(block_of != block), Eigen::all),
                                        cluster.drift_variance);
    const Support::Shape shape{fitter.channels(), entries};
    for (const Eigen::Index i : places_where(block_of == block)) {
      const Support::Distance distance = shape.distance(sample_of(cluster.rows, i));
      distances.lengths.push_back(std::sqrt(distance.squared_length));
      distances.peaks.push_back(std::sqrt(distance.squared_peak));
    }
  }
  return distances;
}

/// A `margin` beyond the usual distances, and beyond nearly all of them if their tail is heavy.
double limit_beyond(std::vector<double>& distances, double margin) {
  // The largest few may be of rows with a wrong label.
  constexpr double nearly_all = 0.998;
  // With normal noise, this leaves a few rows in 100,000 outside.
  constexpr double tail_margin = 1.2;
  const double tail_share = std::min(nearly_all, 1 - 1 / static_cast<double>(distances.size()));
  return std::max(margin * quantile_of(distances, usual_share),
                  tail_margin * quantile_of(distances, tail_share));
}

Support::Distance distance_limit(HeldOutDistances& distances, const Cluster& cluster, bool healthy) {
  // Later rows drift from training's. Healthy ones are given more room, since they are most of what is seen.
  const double length_margin = healthy ? 1.5 : 1.3;
  // One channel's residual scatters more than the sum of all.
  constexpr double peak_margin = 1.5;
  // A few rows may lie close together by chance, so limits are at least what normal noise needs. It passes
  // the root of the number of channels by this much in about one row of 2,000, and the peak all but never.
  constexpr double least_excess_length = 2.5;
  constexpr double least_peak = 5.5;
  const double with_centre_error = std::sqrt(1 + 1 / static_cast<double>(cluster.rows.rows()));
  const double length = std::max(limit_beyond(distances.lengths, length_margin),
                                 with_centre_error * (std::sqrt(cluster.rows.cols()) + least_excess_length));
  const double peak = std::max(limit_beyond(distances.peaks, peak_margin), with_centre_error * least_peak);
  return {static_cast<float>(length * length), static_cast<float>(peak * peak)};
}

/// The length that about 99 rows in 100 are within, if nothing drifts.
double usual_length(HeldOutDistances& distances, const Cluster& cluster) {
  constexpr double margin = 1.1;
  return margin * std::max(quantile_of(distances.lengths, usual_share), std::sqrt(cluster.rows.cols()) + 1);
}

/// Of the widest angle among the cluster's largest events. Its noise alone would let the ray of a weak fault
/// claim half of all directions.
float least_squared_cosine(const Cluster& cluster, const Support::Shape& shape) {
  // Of 30 degrees: well short of the 45 between a channel alone and that channel with another.
  constexpr float narrowest = 0.75F;
  Eigen::VectorXf sizes(cluster.rows.rows());
  Eigen::VectorXf squared_cosines(sizes.size());
  for (Eigen::Index i = 0; i < sizes.size(); ++i) {
    const Support::Bearing bearing = shape.bearing(sample_of(cluster.rows, i));
    sizes[i] = bearing.size;
    squared_cosines[i] = bearing.squared_cosine;
  }
  float least = narrowest;
  for (const Eigen::Index i : largest(sizes, default_k(sizes.size())))
    least = std::min(least, squared_cosines[i]);
  return least;
}

/// A centre within one unit of noise from the origin has no direction to follow.
bool is_clear_of_origin(const Support::Shape& shape) {
  double squared = 0;
  for (std::size_t j = 0; j < shape.channels.size(); ++j) {
    const Support::Channel& channel = shape.channels[j];
    squared +=
        std::pow((channel.position(channel.origin) - shape.entries[j].centre) / shape.entries[j].noise, 2);
  }
  return squared > 1;
}

}  // namespace

Support::Component calibrated_component(const Cluster& cluster, const ShapeFitter& fitter,
                                        const Support::Shape& shape, bool healthy) {
  HeldOutDistances distances = held_out_distances(cluster, fitter);
  const Support::Distance limit = distance_limit(distances, cluster, healthy);
  if (healthy || !is_clear_of_origin(shape)) return {cluster.id, limit, 0, 0};
  const auto length = static_cast<float>(usual_length(distances, cluster));
  return {cluster.id, limit, length * length / limit.squared_length, least_squared_cosine(cluster, shape)};
}

}  // namespace tailwatch::fit
