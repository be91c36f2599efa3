#include <utility>

#include "simulate/dynamics.hpp"
#include "simulate/scenario.hpp"

namespace tailwatch::simulate {
namespace {

/// Two vanes and an anemometer on one mast. The wind is mostly northerly, so directions often pass 360.
class Wind final : public Scenario {
 public:
  Wind()
      : Scenario({.channels = {{"direction", 1}, {"lower_direction", 1}, {"speed", 10}},
                  .rows = 10'080,
                  .period = 60,
                  .ailments = {"vane-offset", "vane-stuck"},
                  .ailment_length = "12h"}) {}

  void restart() override { state_ = {}; }

  void next(fit::Random& random, double seconds, std::span<const double> ailments, Sample& sample) override {
    const double elapsed = seconds - std::exchange(state_.seconds, seconds);
    const double offset = 90 * ailments[0];
    const bool stuck = ailments[1] > 0;
    const auto noise = [&](double size) { return size * random.normal(); };
    // Rounded first, or 359.7 would be written as 360.
    const auto compass = [](double degrees) { return wrap(std::round(degrees), 360); };

    const double weather = 50 * state_.weather(random, elapsed);
    const double direction = 350 + weather + 6 * state_.eddies(random, elapsed);
    const double upper = direction + noise(3);
    if (!stuck) state_.vane = upper;
    const double speed = 6 * std::exp(0.35 * state_.speed(random, elapsed));

    sample.values = {compass(state_.vane + offset), compass(direction - 5 + noise(4)),
                     speed * std::exp(noise(0.08))};
  }

 private:
  struct State {
    double seconds = 0;
    double vane = 350;
    Wander weather{43'200};
    Wander eddies{600};
    Wander speed{21'600};
  } state_;
};

}  // namespace

std::unique_ptr<Scenario> wind() { return std::make_unique<Wind>(); }

}  // namespace tailwatch::simulate
