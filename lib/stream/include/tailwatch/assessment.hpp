#pragma once

#include <span>

#include "tailwatch/mv_set.hpp"

namespace tailwatch {

/// How unusual a sample is, before calibration. Evidence is in bits: `log2(V)` past a floor.
struct Assessment {
  float score = 0;         ///< Evidence if positive. Samples with none are spread between -1 and 0.
  float log_radius = 0;    ///< `log2` of the largest `V`; 0 if no feature is past its floor.
  float strongest = 0;     ///< The evidence of one channel.
  float total = 0;         ///< That of all channels.
  float whole_sample = 0;  ///< The evidence that is owed to no one channel.
  bool outside_mv_set = false;
};

/// Sets the score by the place of the sample's angle, the direction of each channel's `evidence`, in a set
/// that is not empty.
void score_angle(const MvSet& mv_set, std::span<const float> evidence, Assessment& assessment);

}  // namespace tailwatch
