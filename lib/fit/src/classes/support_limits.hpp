#pragma once

#include "support_shapes.hpp"

namespace tailwatch::fit {

/// How far from a cluster's `shape` new rows of its kind will lie. A healthy cluster gets no ray.
Support::Component calibrated_component(const Cluster& cluster, const ShapeFitter& fitter,
                                        const Support::Shape& shape, bool healthy);

}  // namespace tailwatch::fit
