#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "angles/evidence.hpp"
#include "angles/reservoir.hpp"
#include "episodes/episodes.hpp"
#include "expectation/expectation.hpp"
#include "features/feature_bank.hpp"
#include "front_end/front_end.hpp"
#include "learning/margin_learner.hpp"
#include "learning/schedule.hpp"
#include "rarity/calibration.hpp"
#include "tailwatch/monitor.hpp"

namespace tailwatch {

/// The stages of a monitor, and the path of a sample through them. See docs/design.md.
class Core {
 public:
  /// Takes up the state that is in the memory. `config` must outlive it.
  Core(const Config& config, Memory memory);

  /// Sets `detail`'s figures if there is one.
  template <class Unit, class T>
  Verdict push(Unit unit, std::span<const T> sample, Score* detail) {
    const std::uint32_t elapsed = schedule.advance();
    const bool exact = detail != nullptr || elapsed != 0 || attentive_;
    // Most samples end here: nothing is past its gate, and nothing is due.
    if (!observe(unit, sample, exact) && !exact) [[likely]]
      return {phase_, EventKind::none};
    return judge(elapsed, detail);
  }

  /// The front end, the expectation and the features. Returns whether any is past its gate.
  template <class Unit, class T>
  bool observe(Unit unit, std::span<const T> sample, bool exact) {
    front_end.take(unit, sample);
    expectation.compare(unit, front_end, features.signals().residual_gates);
    return features.measure(unit, exact);
  }
  /// The radius, the angle and the score. Unless `exact`, a score under the calibration's gate is only known
  /// to be under it, and to be positive or not.
  Assessment assess(std::span<const Exceedance> exceedances, bool exact);

  /// Gives zeroed memory the content of a monitor that has seen nothing.
  void reset();
  /// Works out again what follows from the config and the state, after either has changed from outside.
  void configure();
  /// Makes the next sample start the short averages again.
  void restart();
  void follow_baselines(std::uint32_t elapsed);
  void hold_learning(bool held);

  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] bool held() const { return held_; }
  [[nodiscard]] std::uint64_t& rows() const { return front_end.window.rows(); }

  FrontEnd front_end;
  Expectation expectation;
  FeatureBank features;
  Evidence evidence;
  Reservoir reservoir;
  Calibration calibration;
  Episodes episodes;
  Schedule schedule;
  MarginLearner margin_learner;

 private:
  [[gnu::noinline]] Verdict judge(std::uint32_t elapsed, Score* detail);
  EventKind track_episode(const Assessment& assessment, float rarity);
  bool return_to_former();
  void learn(std::span<const Exceedance> exceedances, const Assessment& assessment, std::uint32_t elapsed);
  void learn_expectation(const Lesson& lesson);
  EventKind give_notice();
  void update_phase();

  const Config& config_;
  Phase phase_ = Phase::warming_up;
  bool attentive_ = false;  ///< Every sample needs its exact score.
  bool held_ = false;
  bool learning_ = true;  ///< Neither frozen nor held.
};

}  // namespace tailwatch
