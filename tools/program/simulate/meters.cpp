#include <array>
#include <utility>

#include "simulate/dynamics.hpp"
#include "simulate/scenario.hpp"

namespace tailwatch::simulate {
namespace {

/// Three meters of a plant that is busiest at noon: a total in kWh, litres since midnight, and a 16-bit
/// count.
class Meters final : public Scenario {
 public:
  Meters()
      : Scenario({.channels = {{"energy_total", 100}, {"water_today", 10}, {"pulses", 1}},
                  .rows = 10'080,
                  .period = 60,
                  .ailments = {"energy-high", "energy-stall", "water-high", "water-stall", "pulses-high",
                               "pulses-stall"},
                  .ailment_length = "12h"}) {}

  void restart() override { state_ = {}; }

  void next(fit::Random& random, double seconds, std::span<const double> ailments, Sample& sample) override {
    const double elapsed = seconds - std::exchange(state_.seconds, seconds);
    const double hours = elapsed / 3600, hour = wrap(clock_hours(seconds), 24);
    const auto rate = [&](std::size_t meter) {
      const double high = ailments[2 * meter], stall = ailments[2 * meter + 1];
      const double demand =
          (1 + 0.3 * cycle(hour - 6, 24)) * std::exp(0.1 * state_.demand[meter](random, elapsed));
      return stall > 0 ? 0 : demand * (1 + 4 * high);
    };

    const double day = std::floor(clock_hours(seconds) / 24);
    const bool new_day = day != std::exchange(state_.day, day);
    state_.energy += 12 * rate(0) * hours;
    state_.water = (new_day ? 0 : state_.water) + 150 * rate(1) * (new_day ? hour : hours);
    state_.pulses += 2400 * rate(2) * hours;

    sample.values = {state_.energy, state_.water, wrap(std::floor(state_.pulses), 65'536)};
  }

 private:
  struct State {
    double seconds = 0;
    double day = NAN;
    double energy = 48'200, water = 0, pulses = 20'000;
    std::array<Wander, 3> demand{Wander(900), Wander(900), Wander(900)};
  } state_;
};

}  // namespace

std::unique_ptr<Scenario> meters() { return std::make_unique<Meters>(); }

}  // namespace tailwatch::simulate
