#pragma once

#include <span>

#include "replay.hpp"

namespace tailwatch::fit {

/// Each channel's first baseline, and the scale at which its mean level is the one that a monitor aims for.
LocationScales fit_location_scales(const Rows& rows, const RowFlags& faulty, std::span<const float> origins,
                                   const Shape& shape);

/// Whether any channel's value says something of its next one.
bool resembles_a_series(const Rows& rows);

/// The ridge regression of each level on all the others, from their Gram matrix over `count` rows.
Eigen::MatrixXf fit_relations(const Eigen::MatrixXd& gram, double count);

}  // namespace tailwatch::fit
