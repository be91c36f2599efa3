#pragma once

// What is known of the measures of waveforms before any are seen. They are in decibels, so a size means the
// same on every machine; a recording of a few seconds could not show it.

#include <span>

#include "tailwatch/fit/rows.hpp"
#include "tailwatch/trainer.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::fit {

/// Makes a small change mean little, however steady the recording was.
void coarsen_measures(std::span<Trainer::LocationScale> measures);

/// The table of an `MvSet` in which every direction is somewhat familiar. A waveform's measures rise together
/// whether or not it is healthy: so they are no separate pieces of evidence, and nor is their angle an
/// excuse.
wire::Bytes measures_mv_set(Eigen::Index channels);

/// For a trainer that has learnt its margins, which then need refreshing. `values` are the channel's healthy
/// ones.
void settle_measure(Trainer& trainer, std::size_t channel, float scale, const Eigen::ArrayXf& values);

}  // namespace tailwatch::fit
