#include <algorithm>
#include <utility>

#include "simulate/dynamics.hpp"
#include "simulate/scenario.hpp"

namespace tailwatch::simulate {
namespace {

/// An office that is open from about 08:00 to 18:00 on weekdays, and heats its water at 02:00 every night.
class Office final : public Scenario {
 public:
  Office()
      : Scenario({.channels = {{"power", 100}, {"co2", 1}, {"temperature", 16}},
                  .rows = 8064,
                  .period = 300,
                  .ailments = {"left-on", "closed", "missed-job", "moved-job", "night-load"},
                  .ailment_length = "1d"}) {}

  void restart() override { state_ = {}; }

  void next(fit::Random& random, double seconds, std::span<const double> ailments, Sample& sample) override {
    const double elapsed = seconds - std::exchange(state_.seconds, seconds);
    const bool left_on = ailments[0] > 0, closed = ailments[1] > 0, missed_job = ailments[2] > 0;
    const double job_hour = ailments[3] > 0 ? 22 : 2, night_load = ailments[4];
    const auto noise = [&](double size) { return size * random.normal(); };

    const double hours = clock_hours(seconds), hour = wrap(hours, 24), day = std::floor(hours / 24);
    if (day != std::exchange(state_.day, day)) {
      state_.opens = random.uniform(7.75, 8.25);
      state_.closes = random.uniform(17.5, 18.5);
      state_.attendance = random.uniform(0.8, 1);
    }
    const bool open = !closed && wrap(day, 7) < 5 && hour >= state_.opens && hour < state_.closes;
    const bool lit = open || left_on, job = !missed_job && hour >= job_hour && hour < job_hour + 0.75;
    // People take an hour to arrive, and an hour to leave.
    const double present = open ? std::min({1.0, hour - state_.opens, state_.closes - hour}) : 0;
    const double people = present * state_.attendance * (1 + 0.08 * state_.activity(random, elapsed));
    const double power = 6 + (lit ? 18 : 0) + 16 * people + (job ? 12 : 0) + 1.5 * night_load;

    sample.values = {power * std::exp(noise(0.02)), state_.co2(420 + 550 * people, elapsed) + noise(8),
                     state_.temperature((lit ? 21 : 17) + people, elapsed) + noise(0.06)};
  }

 private:
  struct State {
    double seconds = 0;
    double day = NAN;
    double opens = 0, closes = 0, attendance = 0;  ///< Drawn each day.
    Wander activity{1800};
    Lag co2{2400};
    Lag temperature{5400};
  } state_;
};

}  // namespace

std::unique_ptr<Scenario> office() { return std::make_unique<Office>(); }

}  // namespace tailwatch::simulate
