#pragma once

// What is known of the measures of waveforms before any are seen. They are in decibels, so a size means the
// same on every machine; a recording of a few seconds could not show it.

#include <span>

#include "tailwatch/trainer.hpp"

namespace tailwatch::fit {

/// Makes a small change mean little, however steady the recording was.
void coarsen_measures(std::span<Trainer::LocationScale> measures);

/// For a trainer that has learnt its margins, which then need refreshing.
void settle_measure(Trainer& trainer, std::size_t channel, float scale);

}  // namespace tailwatch::fit
