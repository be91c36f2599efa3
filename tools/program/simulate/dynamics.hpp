#pragma once

// What machines are made of. Each takes the seconds since its last step, so any sample period suits it.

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

inline double cycle(double seconds, double period) {
  return std::sin(2 * std::numbers::pi * seconds / period);
}

}  // namespace tailwatch::simulate
