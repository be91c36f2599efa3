#pragma once

#include <optional>

#include "support_scales.hpp"
#include "tailwatch/fit/classes.hpp"

namespace tailwatch::fit {

/// The rows of one component, in their order in training.
struct Cluster {
  int id = 0;
  Rows rows;
  Positions positions;
  Eigen::ArrayXf drift_variance;  ///< Added to that of each channel.

  [[nodiscard]] Cluster subset(const Places& places) const {
    return {id, rows(places, Eigen::all), positions(places, Eigen::all), drift_variance};
  }
};

/// The rows farthest from the origin, if their tail is heavy. Such a class will have far larger events, and
/// its ordinary rows need not show their direction.
std::optional<Cluster> heavy_tail_of(const Cluster& cluster, const Eigen::VectorXf& origin);

/// Splits clusters in two, the most worthwhile first, until there are `most` or no split is worth its size.
void split_clusters(std::vector<Cluster>& clusters, const SupportScales& scales, std::size_t most);

}  // namespace tailwatch::fit
