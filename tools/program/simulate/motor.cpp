#include <array>
#include <complex>
#include <utility>

#include "simulate/dynamics.hpp"
#include "simulate/scenario.hpp"
#include "tailwatch/fit/waveform.hpp"

namespace tailwatch::simulate {
namespace {

constexpr double turn = 2 * std::numbers::pi;

/// A mode of a structure, which rings when it is struck.
class Resonance {
 public:
  Resonance(double frequency, double seconds) : pole_(-1 / seconds, turn * frequency) {}

  double operator()(double blow, double elapsed) {
    if (std::abs(elapsed - elapsed_) > 1e-9) step_ = std::exp(pole_ * (elapsed_ = elapsed));
    return (state_ = state_ * step_ + blow).imag();
  }

 private:
  std::complex<double> pole_, step_, state_;
  double elapsed_ = 0;
};

/// The raw acceleration, in g, of a motor whose speed and load are set anew every few seconds.
class Motor final : public Scenario {
 public:
  Motor()
      : Scenario({.channels = {{"x", 10'000}, {"y", 10'000}, {"z", 10'000}, {"rpm", 1}, {"load", 1}},
                  .rows = 1'440'000,
                  .period = 1 / 12'000.0,
                  .waveform = true,
                  .ailments = {"imbalance", "looseness", "outer-race", "inner-race", "ball"},
                  .usual_faults = {"imbalance,at=30%,for=5%", "looseness,at=55%,for=5%",
                                   "outer-race,at=80%,for=20%"},
                  .ailment_length = "60000"}) {}

  void restart() override { state_ = {}; }

  void next(fit::Random& random, double seconds, std::span<const double> ailments, Sample& sample) override {
    State& s = state_;
    const double elapsed = seconds - std::exchange(s.seconds, seconds);
    if (s.speed_change(random, seconds)) s.set_rpm = random.uniform(1480, 1800);
    if (s.load_change(random, seconds)) s.set_load = random.uniform(0.3, 1);
    const double load = s.load(s.set_load, elapsed);
    const double rpm = s.rpm(s.set_rpm, elapsed) * (1 - 0.015 * load);
    const double pace = rpm / 1800;
    const double turned = rpm / 60 * elapsed;
    s.turns += turned;

    // Each part of the spectrum goes round, so the two radial axes are its real and imaginary parts.
    const std::complex<double> shaft = std::polar(1.0, turn * wrap(s.turns, 1));
    std::complex<double> tones = 0.03 * pace * pace * (1 + 4 * ailments[0]) * shaft;
    std::complex<double> harmonic = shaft;
    for (int order = 2; order <= vanes; ++order) {
      harmonic *= shaft;
      tones += (0.02 * pace + 0.15 * ailments[1]) / order * harmonic;
    }
    tones += 0.025 * load * pace * harmonic;

    const double hiss = 0.02 * pace * std::sqrt(pace) * (0.7 + 0.3 * load);
    const double blow = pace * impacts(random, turned, shaft.real(), ailments.subspan(2));
    const std::array tone{tones.real(), 0.8 * tones.imag(), 0.3 * tones.real()};
    constexpr std::array coupling{1.0, 0.7, 0.3};
    for (std::size_t axis = 0; axis < tone.size(); ++axis) {
      sample.values[axis] = tone[axis] + hiss * random.normal() +
                            s.modes[axis](coupling[axis] * blow + 0.4 * hiss * random.normal(), elapsed);
    }
    sample.values[1] += 1;  // Gravity.
    sample.values[3] = rpm;
    sample.values[4] = 100 * load;
  }

 private:
  static constexpr int vanes = 7;

  /// The blows of flaws on the outer race, the inner race and a ball. The last two move through the loaded
  /// zone.
  double impacts(fit::Random& random, double turned, double shaft_cosine, std::span<const double> flaws) {
    double blow = 0;
    for (std::size_t i = 0; i < flaws.size(); ++i) {
      double& due = state_.due[i];
      due -= turned * orders_[i].order;
      if (due > 0) continue;
      due = wrap(due, 1) + 0.01 * random.normal();
      const double zone = i == 0 ? 1 : i == 1 ? shaft_cosine : cycle(state_.turns * orders_.back().order, 1);
      blow += 0.4 * flaws[i] * (0.65 + 0.35 * zone);
    }
    return blow;
  }

  /// A 6205 bearing.
  std::vector<fit::Order> orders_ = fit::bearing_orders(9, 7.94, 39.04, 0);
  struct State {
    double seconds = 0, turns = 0, set_rpm = 0, set_load = 0;
    Timer speed_change{2, 6}, load_change{2, 6};
    Lag rpm{1}, load{0.5};
    std::array<double, 3> due{};
    std::array<Resonance, 3> modes{{{3200, 8e-4}, {2900, 8e-4}, {3900, 6e-4}}};
  } state_;
};

}  // namespace

std::unique_ptr<Scenario> motor() { return std::make_unique<Motor>(); }

}  // namespace tailwatch::simulate
