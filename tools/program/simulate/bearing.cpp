#include <utility>

#include "simulate/dynamics.hpp"
#include "simulate/scenario.hpp"

namespace tailwatch::simulate {
namespace {

/// What a vibration sensor on a rolling bearing reports once a minute, under a load that follows the shifts.
class Bearing final : public Scenario {
 public:
  Bearing()
      : Scenario({.channels = {{"velocity_rms", 100},
                               {"acceleration_rms", 1000},
                               {"acceleration_peak", 100},
                               {"kurtosis", 100},
                               {"temperature", 16},
                               {"speed", 1}},
                  .rows = 10'080,
                  .period = 60,
                  .gaps = 0.005,
                  .ailments = {"imbalance", "dry", "spall"},
                  .usual_faults = {"imbalance,at=50%,for=40", "dry,at=70%,for=60", "spall,at=92%,for=8%"}}) {}

  void restart() override { state_ = {}; }

  void next(fit::Random& random, double seconds, std::span<const double> ailments, Sample& sample) override {
    const double elapsed = seconds - std::exchange(state_.seconds, seconds);
    const double imbalance = ailments[0], dry = ailments[1];
    // A spall starts as a few sharp impacts, and raises the level only as it spreads.
    state_.spalled = ailments[2] > 0 ? state_.spalled + elapsed : 0;
    const double impacts = ailments[2], spread = ailments[2] * state_.spalled / 28'800;
    const auto scatter = [&](double size) { return std::exp(size * random.normal()); };

    const double load = 1 + 0.12 * cycle(seconds, 28'800) + 0.05 * state_.load(random, elapsed);
    const double wear = 1 + 0.004 * seconds / 86'400;
    const double level =
        0.32 * wear * std::sqrt(load) * (1 + 0.5 * dry + 0.1 * impacts + 0.6 * spread) * scatter(0.03);
    const double crest = 3.2 + (0.15 + 0.6 * impacts) * random.exponential() + 1.6 * impacts;
    const double heat = 38 + 10 * load + 2 * cycle(seconds, 86'400) + 9 * dry + 3 * spread;

    sample.values = {1.4 * wear * (0.7 + 0.3 * load) * (1 + 0.9 * imbalance + 0.2 * spread) * scatter(0.035),
                     level,
                     level * crest,
                     (2.3 + 0.065 * crest * crest) * scatter(0.025),
                     state_.heat(heat, elapsed) + 0.15 * random.normal(),
                     1500 - 22 * load + 0.8 * random.normal()};
  }

 private:
  struct State {
    double seconds = 0;
    double spalled = 0;  ///< For how many seconds.
    Wander load{1200};
    Lag heat{900};
  } state_;
};

}  // namespace

std::unique_ptr<Scenario> bearing() { return std::make_unique<Bearing>(); }

}  // namespace tailwatch::simulate
