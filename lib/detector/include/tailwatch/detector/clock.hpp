#pragma once

#include <cstdint>
#include <vector>

#include "tailwatch/detector/time.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::detector {

/// Works out a stream's sample period from its first few times, and notices gaps.
class Clock {
 public:
  /// Returns whether samples were lost before this one, or the clock jumped.
  bool advance(const Time& time);

  /// Seconds; 0 while unknown. It changes no more once `settled`.
  [[nodiscard]] double period() const { return static_cast<double>(period_) / 1e9; }
  [[nodiscard]] bool settled() const { return intervals_.size() >= wanted_intervals; }
  [[nodiscard]] const Time& last() const { return last_; }

  [[nodiscard]] wire::ClockState save() const;
  void restore(const wire::ClockState& state);

 private:
  static constexpr std::size_t wanted_intervals = 15;

  void estimate();

  Time last_;
  std::vector<std::int64_t> intervals_;
  std::int64_t period_ = 0;
  std::int64_t repeats_ = 0;  ///< Samples since the time last changed, for clocks coarser than the sampling.
};

}  // namespace tailwatch::detector
