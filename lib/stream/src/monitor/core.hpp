#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "angles/evidence.hpp"
#include "angles/reservoir.hpp"
#include "episodes/alarm.hpp"
#include "expectation/expectation.hpp"
#include "features/feature_bank.hpp"
#include "front_end/front_end.hpp"
#include "learning/margin_learner.hpp"
#include "learning/schedule.hpp"
#include "learning/warm_up.hpp"
#include "rarity/calibration.hpp"
#include "routine/routine.hpp"
#include "standing/standing.hpp"
#include "tailwatch/monitor.hpp"

namespace tailwatch {

/// What only a monitor with no model needs, and an image that only loads models does not link.
struct SelfTeaching {
  decltype(&score_learnt_angle) score_angle;
  decltype(&Relations::learn) learn_relations;
};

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
    const bool past_gate = observe(unit, sample, exact);
    const bool block_ends = routine != nullptr && routine->blocks.take(unit, front_end.values());
    if (!past_gate && !exact && !block_ends && !front_end.gaps_changed()) [[likely]]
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
  void configure_routine();
  /// Makes the next sample start the short averages again.
  void restart();
  /// Samples were lost.
  void skip();
  void lose_time() const;
  void set_time(std::uint32_t local_time);
  /// Takes a tick. Unless they are `free`, only second baselines move.
  void follow_baselines(std::uint32_t elapsed, bool free);
  /// 0 for a channel that is as it was learnt; see `Standing::departure`.
  [[nodiscard]] float departure(std::size_t channel) const;
  void acknowledge();
  void hold_learning(bool held);

  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] float sample_period() const;
  [[nodiscard]] bool held() const { return held_; }
  [[nodiscard]] std::uint64_t& rows() const { return front_end.window.rows(); }

  FrontEnd front_end;
  Expectation expectation;
  FeatureBank features;
  Evidence evidence;
  Reservoir reservoir;
  Calibration calibration;
  WarmUp warm_up;
  Standing standing;
  Routine* const routine;  ///< Null if the shape has none.
  Alarm alarm;
  Schedule schedule;
  MarginLearner margin_learner;

 private:
  [[gnu::noinline]] Verdict judge(std::uint32_t elapsed, Score* detail);
  EventKind raise_alarm(const Assessment& assessment, float rarity, std::uint32_t elapsed);
  EventKind give_notice(bool may_notify);

  // In guarding.cpp.

  struct Guarded {
    bool withheld = false;  ///< The sample is not to be learnt.
    bool gross = false;     ///< It is to raise an alarm.
    std::optional<Cause> alive = {};
  };
  Guarded guard(Assessment& assessment);
  /// Begins a channel again if it has proved to be a counter or an angle, or not to be. Only samples that are
  /// `telling` are looked at.
  bool recognise_forms(bool telling);
  void restart_channel(std::size_t c, bool was_at_rest);
  bool find_own_season(const Assessment& assessment);
  void move_origin(std::size_t c, float by);

  // In learning.cpp.

  void learn(std::span<const Exceedance> exceedances, const Assessment& assessment, std::uint32_t elapsed,
             bool withheld);
  void learn_channels(const Lesson& lesson);
  void tick(std::uint32_t elapsed, bool healthy);
  [[nodiscard]] bool is_gross(std::span<const Exceedance> exceedances) const;
  void update_phase();

  const Config& config_;
  Phase phase_ = Phase::warming_up;
  bool attentive_ = false;  ///< Every sample needs its exact score.
  bool guarding_ = true;    ///< False only if `warm_up` guards no channel.
  bool held_ = false;
  bool learning_ = true;  ///< Neither frozen nor held.
};

}  // namespace tailwatch
