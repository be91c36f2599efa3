#include <array>
#include <utility>

#include "simulate/dynamics.hpp"
#include "simulate/scenario.hpp"

namespace tailwatch::simulate {
namespace {

/// An extractor fan that is switched among off and three speeds. Its power goes as the cube of speed, with a
/// surge as it speeds up, and its mounting resonates at the middle speed.
class Fan final : public Scenario {
 public:
  Fan()
      : Scenario({.channels = {{"mode", 1}, {"speed", 1}, {"power", 100}, {"vibration", 100}},
                  .rows = 17'280,
                  .period = 5,
                  .ailments = {"wrong-power", "wrong-vibration"},
                  .ailment_length = "30m"}) {}

  void restart() override { state_ = {}; }

  void next(fit::Random& random, double seconds, std::span<const double> ailments, Sample& sample) override {
    const double elapsed = seconds - std::exchange(state_.seconds, seconds);
    const bool wrong_power = ailments[0] > 0, wrong_vibration = ailments[1] > 0;
    const auto scatter = [&](double size) { return std::exp(size * random.normal()); };

    if (state_.change(random, seconds)) state_.mode = (state_.mode + 1 + random.below(3)) % speeds.size();
    const double target = speeds[state_.mode], speed = state_.speed(target, elapsed);
    const double surge = target > speed ? 3 * (target - speed) : 0;
    const double other_speed = speeds[(state_.mode + 2) % speeds.size()];

    sample.values = {static_cast<double>(state_.mode), 1450 * speed * scatter(0.003),
                     (wrong_power ? power_at(other_speed) : power_at(speed) + surge) * scatter(0.015),
                     vibration_at(wrong_vibration ? other_speed : speed) * scatter(0.04)};
  }

 private:
  static constexpr std::array<double, 4> speeds{0, 0.4, 0.7, 1};  ///< Of each mode, as shares of the top one.

  static double power_at(double speed) { return 0.1 + 7.4 * std::pow(speed, 3); }
  static double vibration_at(double speed) {
    return 0.1 + 2 * speed * speed + 3 * std::exp(-std::pow((speed - 0.7) / 0.1, 2));
  }

  struct State {
    double seconds = 0;
    std::size_t mode = 0;
    Timer change{300, 1800};
    Lag speed{8};
  } state_;
};

}  // namespace

std::unique_ptr<Scenario> fan() { return std::make_unique<Fan>(); }

}  // namespace tailwatch::simulate
