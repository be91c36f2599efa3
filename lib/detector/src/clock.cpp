#include "tailwatch/detector/clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tailwatch::detector {
namespace {

/// An interval of this many periods breaks the series, and one this many times the longest usual one is a
/// gap.
constexpr double gap_ratio = 10;
/// The mean and the longest interval are those of about this many.
constexpr std::uint32_t memory = 1024;
/// This many intervals in a row that are all far from the mean, on one side, are a new pace.
constexpr std::int32_t shorter_run = 256;
constexpr std::int32_t longer_run = 3;
constexpr double far_ratio = 4;
/// A new period changes the threshold, so jitter must not make one.
constexpr double period_tolerance = 0.05;
constexpr std::uint32_t most_repeats = 1 << 30;

}  // namespace

bool Clock::advance(const Time& time) {
  gap_ = 0;
  if (!time) return false;
  const Time before = std::exchange(last_, time);
  if (!before) return false;
  // A clock that is coarser than the sampling gives several samples one time.
  if (time.nanoseconds == before.nanoseconds) {
    state_.repeats = std::min(state_.repeats + 1, most_repeats);
    return false;
  }
  const double seconds = seconds_between(before, time);
  const std::uint32_t samples = std::exchange(state_.repeats, 0) + 1;
  const bool broken = settled() && std::abs(seconds) > gap_ratio * period() * samples;
  if (seconds > 0 && learn(seconds, samples) && broken) gap_ = seconds;
  return broken;
}

bool Clock::learn(double seconds, std::uint32_t samples) {
  wire::ClockState::Spacing& s = state_;
  const double interval = seconds / samples;
  if (interval > far_ratio * s.mean) {
    s.run = std::max(s.run, 0) + 1;
  } else if (interval * far_ratio < s.mean) {
    s.run = std::min(s.run, 0) - 1;
  } else {
    s.run = 0;
  }
  // Short intervals that end within the longest usual pause are a burst.
  if (s.run >= longer_run || (-s.run >= shorter_run && -s.run * interval > s.longest))
    s = {.period = s.period};

  const bool gap = s.count != 0 && seconds > gap_ratio * s.longest;
  s.longest = gap ? gap_ratio * s.longest : std::max(seconds, s.longest * (1 - 1. / memory));
  if (gap) return true;
  s.count = std::min(s.count + 1, memory);
  s.mean += (interval - s.mean) / s.count;
  if (std::abs(s.mean - s.period) > period_tolerance * s.period || s.count == settled_count)
    s.period = s.mean;
  return false;
}

wire::ClockState Clock::save() const {
  wire::ClockState state{.spacing = state_};
  if (last_) state.last_time = last_.nanoseconds;
  return state;
}

void Clock::restore(const wire::ClockState& state) {
  *this = {};
  if (state.last_time) last_ = {*state.last_time, 0, Time::Kind::zoned};
  state_ = state.spacing;
}

}  // namespace tailwatch::detector
