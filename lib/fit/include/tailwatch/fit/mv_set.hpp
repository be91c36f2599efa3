#pragma once

#include "tailwatch/fit/partition.hpp"

namespace tailwatch::fit {

/// The table of an `MvSet` over these cells. Any `familiar_weight` raises the threshold that a fault in one
/// other channel has to pass.
wire::Bytes mv_set_table(const FittedPartition& partition, float familiar_weight = 0);

/// The table of an `MvSet` for the directions of these vectors, of any length and sign, on a grid or a learnt
/// partition as suits them. Rows that are zero or not finite are left out; if none is left, it is empty.
wire::Bytes fit_mv_set(const Rows& angles, std::uint64_t seed = 1);

/// The cells of the smallest set that has at least `mass - tolerance`, densest first.
std::vector<int> mv_set_cells(const FittedPartition& partition, double mass, double tolerance = 0);

}  // namespace tailwatch::fit
