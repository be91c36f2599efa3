#include <algorithm>
#include <utility>

#include "simulate/dynamics.hpp"
#include "simulate/scenario.hpp"

namespace tailwatch::simulate {
namespace {

/// A centrifugal pump on a variable-speed drive. Flow, head and power go as the first, second and third power
/// of speed, so the channels move together with demand, and a fault shows as a break between them.
class Pump final : public Scenario {
 public:
  Pump()
      : Scenario(
            {.channels = {{"flow", 10},
                          {"inlet_pressure", 1000},
                          {"outlet_pressure", 1000},
                          {"speed", 1},
                          {"current", 100},
                          {"vibration", 100},
                          {"bearing_temp", 16},
                          {"fluid_temp", 16}},
             .rows = 14'400,
             .period = 1,
             .gaps = 0.003,
             .ailments = {"blockage", "cavitation", "leak", "rub"},
             .usual_faults = {"blockage,at=45%,for=90", "cavitation,at=66%,for=45", "rub,at=86%,for=20"}}) {}

  void restart() override { state_ = {}; }

  void next(fit::Random& random, double seconds, std::span<const double> ailments, Sample& sample) override {
    const double elapsed = seconds - std::exchange(state_.seconds, seconds);
    const double blockage = ailments[0], cavitation = ailments[1], leak = ailments[2], rub = ailments[3];
    const auto noise = [&](double size) { return size * random.normal(); };

    const double demand = 1 + 0.03 * cycle(seconds, 600) + 0.012 * state_.demand(random, elapsed);
    const double room = 0.8 * cycle(seconds, 86'400);
    const double bubbles = cavitation * (0.6 + 0.4 * random.uniform());
    const double passed = std::max(0.0, 1 - 0.16 * blockage - 0.05 * bubbles - 0.04 * leak);
    const double flow = 420 * demand * passed;
    const double inlet = 1.25 - 0.3 * std::pow(flow / 420, 2) - 0.2 * bubbles;
    const double head = 3.6 * demand * demand * (1 + 0.09 * blockage - 0.06 * bubbles - 0.07 * leak);
    const double power = std::pow(demand, 3) * (1 - 0.07 * blockage + 0.03 * leak + 0.09 * rub);
    const double shake = 1.8 * demand * demand + 2.4 * bubbles + 1.5 * rub;

    sample.values = {flow + noise(2),
                     inlet + noise(0.008),
                     inlet + head + noise(0.015),
                     2900 * demand * (1 - 0.004 * rub) + noise(3),
                     2 + 7.5 * power + noise(0.04),
                     shake * std::exp(noise(0.04)),
                     state_.bearing(42 + 6 * power + room + 2 * rub, elapsed) + noise(0.15),
                     state_.fluid(18 + 0.3 * room, elapsed) + noise(0.1)};
  }

 private:
  struct State {
    double seconds = 0;
    Wander demand{40};
    Lag bearing{400};
    Lag fluid{600};
  } state_;
};

}  // namespace

std::unique_ptr<Scenario> pump() { return std::make_unique<Pump>(); }

}  // namespace tailwatch::simulate
