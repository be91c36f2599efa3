#pragma once

// What machines are made of. Each works in seconds and not in rows, so any sample period suits it.

#include <cmath>
#include <numbers>

#include "tailwatch/fit/random.hpp"

namespace tailwatch::simulate {

/// Noise of unit variance that forgets in about `memory` seconds.
class Wander {
 public:
  explicit Wander(double memory) : memory_(memory) {}

  double operator()(fit::Random& random, double elapsed) {
    const double kept = std::exp(-elapsed / memory_);
    return value_ = kept * value_ + std::sqrt(1 - kept * kept) * random.normal();
  }

 private:
  double memory_;
  double value_ = 0;
};

/// Follows its input as a mass follows a temperature.
class Lag {
 public:
  explicit Lag(double seconds) : seconds_(seconds) {}

  double operator()(double target, double elapsed) {
    return value_ = std::isnan(value_) ? target : target + (value_ - target) * std::exp(-elapsed / seconds_);
  }

 private:
  double seconds_;
  double value_ = NAN;
};

/// Is true at the first sample, and then at random intervals.
class Timer {
 public:
  Timer(double shortest, double longest) : shortest_(shortest), longest_(longest) {}

  bool operator()(fit::Random& random, double seconds) {
    if (seconds < due_) return false;
    due_ = seconds + random.uniform(shortest_, longest_);
    return true;
  }

 private:
  double shortest_, longest_;
  double due_ = 0;
};

/// From 0 up to `range`, for negative values too.
inline double wrap(double value, double range) { return value - range * std::floor(value / range); }

inline double cycle(double seconds, double period) {
  return std::sin(2 * std::numbers::pi * seconds / period);
}

}  // namespace tailwatch::simulate
