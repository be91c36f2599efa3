#include "tailwatch/detector/clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tailwatch::detector {
namespace {

constexpr double periods_in_a_gap = 10;
constexpr std::int64_t most_repeats = 1 << 30;

}  // namespace

bool Clock::advance(const Time& time) {
  if (!time) return false;
  const Time before = std::exchange(last_, time);
  if (!before) return false;
  if (time.nanoseconds == before.nanoseconds) {
    repeats_ = std::min(repeats_ + 1, most_repeats);
    return false;
  }
  const double interval = seconds_between(before, time) / static_cast<double>(std::exchange(repeats_, 0) + 1);
  if (settled()) return std::abs(interval) > periods_in_a_gap * period();
  if (interval >= 1e-9 && interval < 1e9) {
    intervals_.push_back(std::llround(interval * 1e9));
    estimate();
  }
  return false;
}

void Clock::estimate() {
  std::vector<std::int64_t> sorted = intervals_;
  std::ranges::sort(sorted);
  period_ = sorted.empty() ? 0 : sorted[sorted.size() / 2];
}

wire::ClockState Clock::save() const {
  wire::ClockState state{{}, {}, intervals_};
  if (last_) state.last_time = last_.nanoseconds;
  // An interval that has not ended yet is stored as minus its number of samples.
  if (repeats_ > 0) state.intervals.push_back(-repeats_);
  return state;
}

void Clock::restore(const wire::ClockState& state) {
  *this = {};
  if (state.last_time) last_ = {*state.last_time, 0, Time::Kind::zoned};
  for (const std::int64_t interval : state.intervals) {
    if (interval < 0) repeats_ = -std::max(interval, -most_repeats);
    if (interval > 0 && !settled()) intervals_.push_back(interval);
  }
  estimate();
}

}  // namespace tailwatch::detector
