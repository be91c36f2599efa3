#pragma once

#include "features/feature.hpp"

namespace tailwatch {

/// Whether a channel that seldom or never moves is within one step of its rest, and that step is only a last
/// digit, or a count of one that has not lasted. Ranks alone would make that the rarest of events.
bool is_flicker(const Signals& signals, std::size_t channel);

}  // namespace tailwatch
