#pragma once

// The data behind each part of the page. page/report.d.ts gives their shapes.

#include <nlohmann/json_fwd.hpp>

#include "report/run.hpp"

namespace tailwatch::report {

using Json = nlohmann::ordered_json;

/// Each channel and the rarity, as the least and greatest value of runs of rows.
Json traces_json(const Run& run);
/// The directions of the extremes between pairs of channels, and the MV-set along them.
Json angles_json(const Run& run);
/// For waveforms, the healthy spectra and those of each episode; else null.
Json spectra_json(const Run& run);

}  // namespace tailwatch::report
