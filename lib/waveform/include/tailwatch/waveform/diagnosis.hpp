#pragma once

#include <cstdint>

#include "tailwatch/monitor.hpp"
#include "tailwatch/waveform/analyser.hpp"

namespace tailwatch::waveform {

/// A spectral line that stands out, as an analyst would report it.
struct Finding {
  std::uint16_t channel = 0;
  float frequency = 0;  ///< Hz.
  float ratio = 0;      ///< Of its level to its usual one; 0 if there is no finding.

  explicit operator bool() const { return ratio > 0; }
};

/// Finds the line behind an alarm. A monitor's causes are the channels with the most evidence, which are
/// broad and steady ones such as the RMS; a line scatters more, but says what is wrong.
class Diagnosis {
 public:
  /// Call it after each window has gone to the monitor. Returns whether the open episode has a finding that
  /// it did not have before. If the episode opened on this window, the finding is part of that news.
  bool follow(const Analyser& analyser, const Monitor& monitor, Verdict verdict);
  [[nodiscard]] const Finding& finding() const { return finding_; }

 private:
  Finding finding_;
  std::uint64_t told_ = 0;  ///< A bit for each measure that was found in this episode.
};

}  // namespace tailwatch::waveform
