#pragma once

#include <span>

namespace tailwatch::waveform {

/// Of a window's samples less their mean. A window that never moves has a crest factor and a kurtosis of 1,
/// and one with a missing sample has NaN throughout.
struct Statistics {
  float peak;
  float crest_factor;
  float kurtosis;  ///< 3 for Gaussian noise.
};

/// The number of samples is a multiple of four.
Statistics statistics_of(std::span<const float> samples);

}  // namespace tailwatch::waveform
