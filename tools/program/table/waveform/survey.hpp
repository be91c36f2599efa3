#pragma once

// What the first frames of a recording say about it. These throw DataError.

#include "table/rows.hpp"

namespace tailwatch::table {

/// Throws if the frames' own times give another rate.
void check_rate(const Frames& frames, double rate);

/// `whole` says that the recording has no more frames.
fit::WaveformSurvey survey_waveforms(const Frames& frames, bool whole,
                                     const std::vector<std::string>& columns, double rate,
                                     const WaveformOptions& options);

}  // namespace tailwatch::table
