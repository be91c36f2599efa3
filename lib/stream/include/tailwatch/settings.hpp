#pragma once

#include <cstdint>

namespace tailwatch {

/// What the user chooses. Settings are not part of the saved state.
struct Settings {
  float sample_period = 0;         ///< Seconds between samples; 0 takes the model's, if it has one.
  float false_alarm_rate = 0;      ///< Per sample. 0: from `false_alarm_every`, the model, or the default.
  float false_alarm_every = 0;     ///< Seconds; needs a sample period.
  std::uint16_t on_delay = 0;      ///< Further unusual samples in a row before an episode opens.
  std::uint16_t off_delay = 0;     ///< The fewest quiet samples that close it.
  std::uint16_t accept_after = 0;  ///< Samples in alarm before a change is the new normal; 0: the default.
  bool latch = false;              ///< Keep an episode open until `acknowledge`, and accept no new normal.
  bool frozen = false;             ///< Learn nothing.
};

}  // namespace tailwatch
