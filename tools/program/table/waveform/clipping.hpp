#pragma once

#include <span>

namespace tailwatch::table {

/// Whether a window's samples pile up at its highest or its lowest value, as when a sensor's range is too
/// small.
bool is_clipped(std::span<const float> window);

}  // namespace tailwatch::table
