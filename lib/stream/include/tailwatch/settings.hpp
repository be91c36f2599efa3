#pragma once

#include <cstdint>

namespace tailwatch {

/// What the user chooses. Settings are not part of the saved state. A delay, `accept_after` or `latch`
/// that is left at 0 is the model's.
struct Settings {
  float sample_period = 0;         ///< Seconds between samples; 0 takes the model's, if it has one.
  float false_alarm_rate = 0;      ///< Per sample. 0: from `false_alarm_every`, the model, or the default.
  float false_alarm_every = 0;     ///< Seconds; needs a sample period.
  std::uint16_t on_delay = 0;      ///< Further unusual samples in a row before an episode opens.
  std::uint16_t off_delay = 0;     ///< The fewest quiet samples that close it.
  std::uint32_t accept_after = 0;  ///< Samples in alarm before a change is the new normal; 0: never.
  bool latch = false;              ///< Keep an episode open until `acknowledge`, and accept no new normal.
  bool frozen = false;             ///< Learn nothing.
  float accept_after_seconds = 0;  ///< In place of `accept_after`; needs a sample period.
};

/// Whether a slow departure of a channel is wear.
enum class Anchoring : std::uint8_t {
  learnt,     ///< As its healthy samples suggest.
  anchored,   ///< It has one healthy level, as a vibration has.
  wandering,  ///< It follows something else, such as the seasons.
};

}  // namespace tailwatch
