#include "tailwatch/fit/mv_set.hpp"

#include <algorithm>
#include <cmath>

#include "tailwatch/fit/extremes.hpp"
#include "tailwatch/fit/table_writer.hpp"
#include "tailwatch/mv_set.hpp"

namespace tailwatch::fit {
namespace {

struct WeighedCell {
  int cell;
  double mass;
  double log2_density;
};

/// The masses leave room for the outside, which gets one angle more than was expected there.
std::vector<WeighedCell> densest_first(const FittedPartition& partition) {
  const auto size = std::ssize(partition.counts);
  Eigen::ArrayXd counts = Eigen::ArrayXd::Map(partition.counts.data(), size);
  // Empty rings get a little, and together at most a hundredth of the whole.
  counts = counts.max(std::min(0.25, counts.mean() / 100));
  const Eigen::ArrayXd masses = counts / (counts.sum() + partition.unseen + 1);
  const Eigen::ArrayXd densities = masses.log2() - Eigen::ArrayXd::Map(partition.log2_volumes.data(), size);
  std::vector<WeighedCell> cells;
  for (const Eigen::Index cell : largest(densities.cast<float>(), size)) {
    cells.push_back({static_cast<int>(cell), masses[cell], densities[cell]});
  }
  return cells;
}

MvSet::Cell stored_cell(double mass, double level, double log2_density) {
  const auto share = [](double value) {
    return static_cast<std::uint16_t>(std::clamp(std::round(value / MvSet::Cell::mass_unit), 1.0, 65535.0));
  };
  const double density = std::clamp(std::round(log2_density / MvSet::Cell::density_unit), -32768.0, 32767.0);
  return {share(mass), share(level), static_cast<std::int16_t>(density)};
}

}  // namespace

wire::Bytes mv_set_table(const FittedPartition& partition, float familiar_weight) {
  std::vector<MvSet::Cell> cells(partition.counts.size() + 1);
  double level = 0;
  double thinnest = 0;
  for (const auto& [cell, mass, log2_density] : densest_first(partition)) {
    level += mass;
    thinnest = std::min(thinnest, log2_density - 1);
    cells[static_cast<std::size_t>(cell) + 1] = stored_cell(mass, level, log2_density);
  }
  cells[0] = stored_cell(1 - level, 1, std::min(thinnest, std::log2(1 - level)));
  TableWriter writer;
  writer.nested(partition.table);
  writer.array(cells);
  writer.value(familiar_weight);
  return writer.finish();
}

wire::Bytes fit_mv_set(const Rows& angles, std::uint64_t seed) {
  const FittedPartition partition = fit_partition(angles, seed);
  return partition.table.empty() ? wire::Bytes{} : mv_set_table(partition);
}

std::vector<int> mv_set_cells(const FittedPartition& partition, double mass, double tolerance) {
  std::vector<int> cells;
  double held = 0;
  for (const WeighedCell& weighed : densest_first(partition)) {
    if (held >= mass - tolerance) break;
    cells.push_back(weighed.cell);
    held += weighed.mass;
  }
  return cells;
}

}  // namespace tailwatch::fit
