#include "support.hpp"

#include <algorithm>
#include <cmath>

#include "sorting.hpp"
#include "support_limits.hpp"
#include "tailwatch/fast_math.hpp"
#include "tailwatch/fit/table_writer.hpp"

namespace tailwatch::fit {
namespace {

/// At most `most` of these rows, evenly spread and in order. A value that is out of range is missing.
Rows thinned_rows(const Rows& rows, const Places& places, std::size_t most) {
  Places kept(std::min(places.size(), most));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = places[i * places.size() / kept.size()];
  const Rows some = rows(kept, Eigen::all);
  return (some.array().abs() < largest_value).select(some, NAN);
}

/// Takes as missing the few values that lie far beyond all others of their class. One such glitch would set
/// its channel's scale and noise.
void blank_glitches(Rows& rows) {
  // Even a tail of index 1 has only one value in ten so far past any quantile.
  constexpr float ranges_beyond = 10;
  // With fewer, the range of the others says little.
  constexpr Eigen::Index fewest = 10;
  constexpr Eigen::Index rows_per_glitch = 200;
  for (auto column : rows.colwise()) {
    const Eigen::VectorXf sorted = sorted_values(column);
    if (sorted.size() < fewest) continue;
    const Eigen::Index spared = 1 + sorted.size() / rows_per_glitch;
    const float low = sorted[spared];
    const float high = sorted[sorted.size() - 1 - spared];
    const float reach = ranges_beyond * (high - low);
    if (reach > 0)
      column = (column.array() < low - reach || column.array() > high + reach).select(NAN, column);
  }
}

/// 0 for a channel with no values.
Eigen::VectorXf channel_medians(const Rows& rows) {
  return Eigen::VectorXf::NullaryExpr(rows.cols(), [&](Eigen::Index j) {
    const Eigen::VectorXf sorted = sorted_values(rows.col(j));
    return sorted.size() > 0 ? sorted[sorted.size() / 2] : 0;
  });
}

/// Leaves one cluster for all classes but the healthy one.
void merge_faults(std::vector<Cluster>& clusters, int healthy) {
  const auto faults =
      std::ranges::stable_partition(clusters, [&](const Cluster& one) { return one.id == healthy; });
  Cluster merged{Support::Component::any_class, Rows(0, clusters.front().rows.cols()), {}, {}};
  for (const Cluster& fault : faults) {
    merged.rows.conservativeResize(merged.rows.rows() + fault.rows.rows(), Eigen::NoChange);
    merged.rows.bottomRows(fault.rows.rows()) = fault.rows;
  }
  clusters.erase(faults.begin(), faults.end());
  clusters.push_back(std::move(merged));
}

/// The rows of at most `most` components, which is 2 or more.
std::vector<Cluster> form_clusters(std::vector<Rows> class_rows, std::optional<int> healthy,
                                   const SupportScales& scales, const Eigen::VectorXf& origin,
                                   std::size_t most) {
  std::vector<Cluster> clusters;
  clusters.reserve(std::max(class_rows.size(), most));
  for (Rows& own : class_rows)
    clusters.push_back({static_cast<int>(clusters.size()), std::move(own), {}, {}});
  if (clusters.size() > most) merge_faults(clusters, healthy.value_or(Classes::unlabelled));
  for (Cluster& cluster : clusters) {
    cluster.positions = scales.positions(cluster.rows);
    // A healthy channel that drifted will go on drifting, which narrow components would hide. The blocks of a
    // fault's rows are more likely to be separate recordings.
    cluster.drift_variance = cluster.id == healthy ? variance_between_blocks(cluster.positions)
                                                   : Eigen::ArrayXf::Zero(origin.size());
  }
  for (std::size_t i = 0, whole = clusters.size(); i < whole && clusters.size() < most; ++i) {
    if (clusters[i].id == healthy) continue;
    if (auto tail = heavy_tail_of(clusters[i], origin)) clusters.push_back(std::move(*tail));
  }
  split_clusters(clusters, scales, most);
  // A device stops at the first component that holds a sample.
  std::ranges::stable_sort(clusters, std::greater{}, [](const Cluster& one) { return one.rows.rows(); });
  return clusters;
}

}  // namespace

std::size_t support_bytes(std::size_t channels, std::size_t components) {
  return sizeof(Support::Header) + channels * sizeof(Support::Channel) +
         components * (sizeof(Support::Component) + channels * sizeof(Support::Entry));
}

wire::Bytes fit_support(const Rows& rows, const Classes& classes, std::size_t budget) {
  // Enough rows of a class to see what happens once in a thousand, and few enough to take little time.
  constexpr std::size_t most_rows = 4000;
  // A device may measure a sample against every component, so there are few for each class.
  constexpr std::size_t components_per_class = 4;
  const auto channels = static_cast<std::size_t>(rows.cols());
  std::size_t most = components_per_class * classes.names.size();
  while (most > 0 && support_bytes(channels, most) > budget) --most;
  if (most < 2) return {};

  std::vector<Rows> class_rows;
  for (const Places& places : members_of(classes.ids, classes.count()))
    blank_glitches(class_rows.emplace_back(thinned_rows(rows, places, most_rows)));
  const SupportScales scales(class_rows);
  const Eigen::VectorXf origin = channel_medians(
      classes.healthy
          ? class_rows[static_cast<std::size_t>(*classes.healthy)]
          : thinned_rows(rows, places_where(classes.ids.array() != Classes::unlabelled), most_rows));

  const std::vector<Cluster> clusters =
      form_clusters(std::move(class_rows), classes.healthy, scales, origin, most);
  const ShapeFitter fitter(scales, clusters, origin);
  TableWriter writer;
  writer.value(
      Support::Header{static_cast<std::uint16_t>(channels), static_cast<std::uint16_t>(clusters.size())});
  writer.array(fitter.channels());
  for (const Cluster& cluster : clusters) {
    const auto entries = fitter.entries(cluster.positions, cluster.drift_variance);
    writer.value(
        calibrated_component(cluster, fitter, {fitter.channels(), entries}, cluster.id == classes.healthy));
    writer.array(entries);
  }
  return writer.finish();
}

}  // namespace tailwatch::fit
