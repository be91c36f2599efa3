#pragma once

#include <cstdint>

#include "tailwatch/detector/time.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::detector {

/// Follows a stream's sample period, and notices gaps. The period is the mean interval, so that a rate by the
/// clock holds for bursts and for reports on change too.
class Clock {
 public:
  /// Returns whether samples were lost before this one, or the clock jumped.
  bool advance(const Time& time);

  /// Seconds; 0 while unknown. It changes only when the mean has moved by a few per cent.
  [[nodiscard]] double period() const { return state_.period; }
  /// It rests on enough intervals to overrule a model's.
  [[nodiscard]] bool settled() const { return state_.count >= settled_count; }
  /// The seconds before the latest sample, if they were far more than any usual pause; else 0.
  [[nodiscard]] double gap() const { return gap_; }
  [[nodiscard]] const Time& last() const { return last_; }

  [[nodiscard]] wire::ClockState save() const;
  void restore(const wire::ClockState& state);

 private:
  static constexpr std::uint32_t settled_count = 15;

  /// Takes the time over which so many samples came. Returns whether it was a gap.
  bool learn(double seconds, std::uint32_t samples);

  Time last_;
  wire::ClockState::Spacing state_;
  double gap_ = 0;
};

}  // namespace tailwatch::detector
