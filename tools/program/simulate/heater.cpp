#include <deque>
#include <utility>

#include "simulate/dynamics.hpp"
#include "simulate/scenario.hpp"

namespace tailwatch::simulate {
namespace {

/// A water heater whose outlet is measured a minute down the pipe. `valve` is the command, in percent.
class Heater final : public Scenario {
 public:
  Heater()
      : Scenario({.channels = {{"valve", 10}, {"inlet_temp", 16}, {"outlet_temp", 16}},
                  .rows = 8640,
                  .period = 5,
                  .ailments = {"seized", "erratic"},
                  .ailment_length = "30m"}) {}

  void restart() override { state_ = {}; }

  void next(fit::Random& random, double seconds, std::span<const double> ailments, Sample& sample) override {
    const double elapsed = seconds - std::exchange(state_.seconds, seconds);
    const bool seized = ailments[0] > 0, erratic = ailments[1] > 0;
    const auto noise = [&](double size) { return size * random.normal(); };

    if (state_.command_change(random, seconds)) state_.command = random.uniform(10, 90);
    if (state_.stray_change(random, seconds)) state_.stray = random.uniform(10, 90);
    std::deque<Move>& pipe = state_.pipe;
    const double position = erratic ? state_.stray : state_.command;
    if (pipe.empty() || (!seized && position != pipe.back().position)) pipe.push_back({seconds, position});
    while (pipe.size() > 1 && pipe[1].seconds + delay <= seconds) pipe.pop_front();
    const double inlet = 12 + 0.3 * state_.inlet(random, elapsed);

    sample.values = {state_.command, inlet + noise(0.05),
                     inlet + state_.rise(0.5 * pipe.front().position, elapsed) + noise(0.2)};
  }

 private:
  static constexpr double delay = 60;

  struct Move {
    double seconds, position;
  };

  struct State {
    double seconds = 0;
    double command = 0;
    double stray = 0;       ///< Where an erratic valve goes.
    std::deque<Move> pipe;  ///< The move whose water is at the outlet, then those on their way.
    Timer command_change{60, 300};
    Timer stray_change{60, 300};
    Wander inlet{3600};
    Lag rise{8};
  } state_;
};

}  // namespace

std::unique_ptr<Scenario> heater() { return std::make_unique<Heater>(); }

}  // namespace tailwatch::simulate
