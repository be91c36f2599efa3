#pragma once

#include <cstdint>

namespace tailwatch::gateway {

/// How often a stream is heard. Messages come in bursts and after delays that say nothing of the device, so
/// the period is a long mean. Times are seconds.
struct Rhythm {
  std::int64_t last_arrival = 0;  ///< Nanoseconds since 1970.
  double longest_wait = 0;        ///< Between messages; it fades.
  double since_sample = 0;
  double mean_interval = 0;
  std::uint32_t samples = 0;  ///< Stops counting at the length of the mean.
  double period = 0;          ///< Follows the mean in steps; 0 while unknown.

  /// True if the message ends a wait longer than `silence`.
  bool on_message(std::int64_t arrival, double silence);
  /// Whether the sample under way has come about one `expected` period after the last.
  [[nodiscard]] bool is_on_time(double expected) const {
    return 2 * since_sample > expected && since_sample < 2 * expected;
  }
  /// True if `period` has changed.
  bool on_sample();
};

}  // namespace tailwatch::gateway
