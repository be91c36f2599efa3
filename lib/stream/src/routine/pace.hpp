#pragma once

#include <algorithm>
#include <cstdint>

namespace tailwatch {

/// The spans of time that a routine is learnt over, in blocks.
struct Pace {
  /// The samples that a block should have. `period` is in seconds, or 0.
  static std::uint32_t block_length(float period);
  /// It is `delayed` if one unusual sample is not to open an episode.
  static Pace of(float period, std::uint32_t block_length, float false_alarm_rate, bool delayed);

  /// A channel's routine can be trusted from this age on. Before that, a departure may be only a part of the
  /// routine that had not come yet, such as a weekend.
  [[nodiscard]] std::uint32_t maturity() const { return std::max<std::uint32_t>(8 * day, 1024); }
  /// Baselines, and all else that is usual, are means of about this many.
  [[nodiscard]] std::uint32_t usual_memory() const { return std::max<std::uint32_t>(14 * day, 4096); }
  /// Long enough for whatever comes and goes with the hours to show again.
  [[nodiscard]] std::uint32_t round() const { return std::max(day, untimed_day); }

  static constexpr std::uint32_t untimed_day = 256;

  float interval = 0;             ///< Between false alarms.
  std::uint32_t peak_memory = 0;  ///< For how long a peak is kept.
  std::uint32_t day = 0;
  bool single_samples = false;  ///< A block is one sample, and may be paged by itself.
};

}  // namespace tailwatch
