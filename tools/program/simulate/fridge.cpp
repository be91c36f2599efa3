#include <algorithm>
#include <utility>

#include "simulate/dynamics.hpp"
#include "simulate/scenario.hpp"

namespace tailwatch::simulate {
namespace {

/// A refrigerator whose thermostat starts the compressor at 5 degrees and stops it at 3.
class Fridge final : public Scenario {
 public:
  Fridge()
      : Scenario({.channels = {{"power", 10}, {"cabinet_temp", 16}, {"coil_temp", 16}, {"room_temp", 16}},
                  .rows = 10'080,
                  .period = 60,
                  .ailments = {"stopped", "long-runs", "short-cycles"},
                  .ailment_length = "6h"}) {}

  void restart() override { state_ = {}; }

  void next(fit::Random& random, double seconds, std::span<const double> ailments, Sample& sample) override {
    const double elapsed = seconds - std::exchange(state_.seconds, seconds);
    const bool stopped = ailments[0] > 0;
    const double cooling = 0.004 / (1 + 1.2 * ailments[1]);  // Degrees a second.
    const double half_band = 1 / (1 + 4 * ailments[2]);
    const auto noise = [&](double size) { return size * random.normal(); };

    const double room = 21 + 1.5 * cycle(seconds, 86'400) + 0.3 * state_.room(random, elapsed);
    const double leak = std::exp(0.08 * state_.use(random, elapsed)) / 12'600;
    // The thermostat acts between samples too. A day is long enough to forget what came before.
    const double span = std::min(elapsed, 86'400.0);
    const int steps = 1 + static_cast<int>(span / 10);
    const double step = span / steps;
    double coil = 0;
    for (int i = 0; i < steps; ++i) {
      state_.cabinet += step * (leak * (room - state_.cabinet) - (state_.running ? cooling : 0));
      state_.running = !stopped && state_.cabinet > (state_.running ? 4 - half_band : 4 + half_band);
      coil = state_.coil(state_.cabinet - (state_.running ? 4000 * cooling : 0), step);
    }

    sample.values = {(state_.running ? 95 + 1.2 * room : 2) * std::exp(noise(0.015)),
                     state_.cabinet + noise(0.04), coil + noise(0.1), room + noise(0.05)};
  }

 private:
  struct State {
    double seconds = 0;
    double cabinet = 4;
    bool running = false;
    Wander room{7200};
    Wander use{3600};  ///< The door and the contents.
    Lag coil{120};
  } state_;
};

}  // namespace

std::unique_ptr<Scenario> fridge() { return std::make_unique<Fridge>(); }

}  // namespace tailwatch::simulate
