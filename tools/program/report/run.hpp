#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "session/session.hpp"
#include "tailwatch/detector/event_text.hpp"

namespace tailwatch::report {

struct Episode {
  detector::NamedEvent opening;
  std::optional<detector::NamedEvent> closing;  ///< None if the input ended first, or it was superseded.
  std::size_t first = 0, last = 0;              ///< Its rows in alarm, from 0.
  float rarity = 0;                             ///< At its peak.
  bool superseded = false;                      ///< The next began while it was open.
  std::vector<std::int16_t> spectra = {};  ///< For waveforms, `MeanSpectra::levels` of its first windows.
};

struct Extreme {
  std::size_t row = 0;
  Label label;
  std::vector<float> evidence;  ///< Each channel's part in it; its direction is the extreme's angle.
};

/// All that a monitor saw and said over one input. It refers to the session that made it.
struct Run {
  const detector::Detector* detector = nullptr;
  std::string stream;
  std::size_t width = 0;
  std::deque<double> values;  ///< Row after row.
  std::vector<Time> times;
  std::vector<float> rarities;  ///< NaN while warming up.
  std::vector<bool> alarms;
  std::size_t episode_count = 0;
  std::vector<Episode> episodes;              ///< The rarest, in order of time.
  std::vector<detector::NamedEvent> notices;  ///< The first few of drift and of a stale model.
  std::vector<Extreme> extremes;              ///< An even sample of them.
  detector::MeanSpectra quiet_spectra;        ///< Of the windows outside episodes.
  detector::MeanSpectra episode_spectra;      ///< Of the first windows of the latest.

  [[nodiscard]] std::size_t rows() const { return rarities.size(); }
  [[nodiscard]] double value(std::size_t row, std::size_t channel) const {
    return values[row * width + channel];
  }
  /// A usual value of each channel, to take off before narrowing to floats.
  [[nodiscard]] std::vector<double> origins() const;
};

/// Reads the session's input to its end. Throws DataError.
Run run_monitor(session::Session& session);

}  // namespace tailwatch::report
