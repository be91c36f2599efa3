#include "tailwatch/form.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tailwatch/fast_math.hpp"

namespace tailwatch {
namespace {

/// A channel is a counter once it has risen this many times and never fallen, but to start again. That is
/// before any alarm can be raised.
constexpr std::uint8_t fewest_rises = 24;
/// A counter that starts again falls to under this part of its reading.
constexpr float reset_part = 0.25F;
/// Each rise takes one off the doubt, so a counter may be corrected now and then, and a gauge that only began
/// by rising is known by its third fall.
constexpr unsigned reset_doubt = 4;
constexpr unsigned fall_doubt = 16;
constexpr unsigned most_doubt = 32;

constexpr float turn = 360;
/// A channel is an angle once it has twice gone from one end of its range to the other, by less than this.
constexpr unsigned fewest_wraps = 2;
constexpr float largest_wrap = 30;
/// An angle is taken up to this far from its mean, so that it does not jump to and fro on the far side.
constexpr float farthest = 200;
/// Its mean is that of about this many samples.
constexpr float mean_memory = 4096;

/// Within half a turn of 0, for an angle that is within a few turns.
float wrapped(float angle) {
  const float turns = limited(angle * (1 / turn), 100);
  return is_missing(angle)
             ? 0
             : angle - turn * static_cast<float>(static_cast<int>(turns + std::copysign(0.5F, turns)));
}

}  // namespace

float periods_between(std::uint32_t from, std::uint32_t to, float sample_period) {
  // Whole seconds are too coarse for a shorter period, and a longer interval than this is a change of clock.
  constexpr float shortest_period = 10;
  constexpr float most_periods = 10;
  const float periods = sample_period >= shortest_period ? static_cast<float>(to - from) / sample_period : 1;
  return periods > 0 && periods <= most_periods ? periods : 1;
}

void Form::observe(float reading, float before) {
  if (no_counter_ == 0) observe_counter(reading);
  if (kind_ == Kind::gauge && may_be_angle(reading)) observe_angle(reading, before);
}

void Form::observe_counter(float reading) {
  const float last = std::exchange(last_.high, reading);
  const bool first = std::exchange(periods_, 1.F) == 0;
  if (reading < 0 ||
      (!first && reading < last && (reading > reset_part * last || 2 * rises_ < fewest_rises / 2))) {
    no_counter_ = 1;
  } else if (!first && reading > last && ++rises_ >= fewest_rises) {
    kind_ = Kind::counter;
    mark_ = periods_ = 0;
  }
}

bool Form::may_be_angle(float reading) {
  if (reading < 0) negative_ = 1;
  if (reading > turn / 2) reflex_ = 1;
  if (reading < -turn / 2 || reading > turn || (negative_ != 0 && reflex_ != 0)) no_angle_ = 1;
  return no_angle_ == 0;
}

void Form::observe_angle(float reading, float before) {
  // A machine that is switched off reads exactly nothing.
  if (!(std::abs(reading - before) > turn - largest_wrap) || reading == 0 || before == 0) return;
  if (++wraps_ < fewest_wraps) return;
  kind_ = Kind::angle;
  mark_ = last_.high = reading;
  periods_ = 1;
}

float Form::convert(SplitFloat reading, float periods) {
  if (kind_ == Kind::counter) return to_rate(reading, periods);
  return is_finite(reading.high) ? to_angle(reading.high + reading.low) : reading.high;
}

float Form::to_rate(SplitFloat reading, float periods) {
  if (periods_ > 0) periods_ += periods;
  if (!is_finite(reading.high)) return not_a_number;
  const float elapsed = std::exchange(periods_, 1.F) - 1;
  const SplitFloat last = std::exchange(last_, reading);
  const float rise = (reading.high - last.high) + (reading.low - last.low);
  if (!(elapsed > 0)) return not_a_number;
  if (rise < 0) {
    // How much was counted before a reset or a wrap is not known.
    mark_ = last.high;
    doubt_ = static_cast<std::uint8_t>(doubt_ +
                                       (reading.high > reset_part * last.high ? fall_doubt : reset_doubt));
    if (doubt_ > most_doubt) {
      kind_ = Kind::gauge;
      no_counter_ = 1;
    }
    return not_a_number;
  }
  if (rise == 0) return 0;
  if (doubt_ != 0) --doubt_;
  // A meter that could not be read has given 0 for a while, and is back.
  const float before_fall = std::exchange(mark_, 0.F);
  return before_fall > 0 && reading.high >= before_fall ? not_a_number : rise / elapsed;
}

float Form::to_angle(float reading) {
  // A wild reading is left for the monitor to see, and several show that this is no angle.
  if (std::abs(reading - 90) > 270) {
    doubt_ = static_cast<std::uint8_t>(doubt_ + fall_doubt);
    if (doubt_ > most_doubt) {
      kind_ = Kind::gauge;
      no_angle_ = 1;
    }
    return reading;
  }
  float offset = last_.high + wrapped(reading - last_.high) - mark_;
  if (!(std::abs(offset) <= farthest)) offset = wrapped(reading - mark_);
  last_.high = mark_ + offset;
  periods_ = std::min(periods_ + 1, mean_memory);
  mark_ += offset / periods_;
  return last_.high;
}

double Form::as_read(double value) const {
  const double lowest = negative_ != 0 ? -180 : 0;
  return value - 360 * std::floor((value - lowest) / 360);
}

}  // namespace tailwatch
