#include "support_clusters.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sorting.hpp"
#include "tailwatch/fit/extremes.hpp"

namespace tailwatch::fit {
namespace {

using InFirst = Eigen::Array<bool, Eigen::Dynamic, 1>;

/// Fewer rows give too rough a noise, and too few held-out distances to set a limit by.
constexpr Eigen::Index fewest_in_a_cluster = 20;

struct Halving {
  InFirst in_first;
  double gain = 0;  ///< In log likelihood, less the cost of a second component.
};

/// Of each row, up to a constant, under independent normal channels.
Eigen::ArrayXf log_densities(const Positions& positions, const Moments& moments) {
  Eigen::ArrayXf densities = Eigen::ArrayXf::Zero(positions.rows());
  for (Eigen::Index j = 0; j < positions.cols(); ++j) {
    const Eigen::ArrayXf terms =
        ((positions.col(j) - moments.centre[j]) / moments.noise[j]).square() / 2 + std::log(moments.noise[j]);
    densities -= terms.isNaN().select(0, terms);
  }
  return densities;
}

/// Each row's side of the centre, along the first principal axis.
InFirst principal_sides(const Eigen::MatrixXf& scores) {
  // The sides are only a start, so a rough axis does.
  constexpr int rounds = 8;
  Eigen::Index farthest = 0;
  scores.rowwise().squaredNorm().maxCoeff(&farthest);
  Eigen::VectorXf axis = scores.row(farthest);
  for (int round = 0; round < rounds; ++round) axis = (scores.transpose() * (scores * axis)).normalized();
  return (scores * axis).array() > 0;
}

/// Gives each row to the likelier half and fits the halves again, while both stay large enough.
Halving halve(const Positions& positions, const SupportScales& scales) {
  // Distinct groups part in two or three rounds; later ones only move a border that could lie anywhere.
  constexpr int rounds = 5;
  const auto rows = static_cast<double>(positions.rows());
  const Moments whole = scales.moments(positions);
  // The Bayesian information criterion, for a centre and a noise in each channel.
  const double to_beat = log_densities(positions, whole).cast<double>().sum() +
                         static_cast<double>(positions.cols()) * std::log(rows);
  Halving best;
  InFirst in_first = principal_sides(whole.standard_scores(positions));
  for (int round = 0; round < rounds; ++round) {
    const std::array halves{places_where(in_first), places_where(!in_first)};
    if (std::min(std::ssize(halves[0]), std::ssize(halves[1])) < fewest_in_a_cluster) break;
    const auto densities = [&](const Places& half) -> Eigen::ArrayXf {
      return log_densities(positions, scales.moments(positions(half, Eigen::all))) +
             static_cast<float>(std::log(static_cast<double>(half.size()) / rows));
    };
    const Eigen::ArrayXf first = densities(halves[0]);
    const Eigen::ArrayXf second = densities(halves[1]);
    best = {in_first, in_first.select(first, second).cast<double>().sum() - to_beat};
    in_first = first > second;
  }
  return best;
}

}  // namespace

std::optional<Cluster> heavy_tail_of(const Cluster& cluster, const Eigen::VectorXf& origin) {
  // Of the farthest row's radius to the k-th's. Normal noise gives about 1.5, and a tail of index 3 about 4.
  constexpr float heavy_ratio = 2;
  const Eigen::Index k = default_k(cluster.rows.rows());
  if (k < fewest_in_a_cluster) return {};
  Eigen::ArrayXf radii = Eigen::ArrayXf::Zero(cluster.rows.rows());
  for (Eigen::Index j = 0; j < origin.size(); ++j) {
    const Eigen::ArrayXf offsets = (cluster.rows.col(j).array() - origin[j]).abs();
    const Eigen::VectorXf sorted = sorted_values(offsets.matrix());
    const float usual = sorted.size() > 0 ? sorted[sorted.size() / 2] : 0;
    if (usual > 0) radii = (offsets > usual * radii).select(offsets / usual, radii);
  }
  Places farthest = largest(radii, k);
  if (!(radii[farthest.front()] > heavy_ratio * radii[farthest.back()])) return {};
  std::ranges::sort(farthest);
  return cluster.subset(farthest);
}

void split_clusters(std::vector<Cluster>& clusters, const SupportScales& scales, std::size_t most) {
  std::vector<Halving> halvings;
  halvings.reserve(most);
  for (const Cluster& cluster : clusters) halvings.push_back(halve(cluster.positions, scales));
  while (clusters.size() < most) {
    const auto best = std::ranges::max_element(halvings, {}, &Halving::gain);
    if (!(best->gain > 0)) break;
    Cluster& whole = clusters[static_cast<std::size_t>(best - halvings.begin())];
    Cluster second = whole.subset(places_where(!best->in_first));
    whole = whole.subset(places_where(best->in_first));
    *best = halve(whole.positions, scales);
    halvings.push_back(halve(second.positions, scales));
    clusters.push_back(std::move(second));
  }
}

}  // namespace tailwatch::fit
