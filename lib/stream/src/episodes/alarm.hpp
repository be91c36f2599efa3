#pragma once

#include <cstdint>

#include "episodes/triage.hpp"

namespace tailwatch {

/// The last stage: from a sample's rarity, and from what stands, to an event.
class Alarm {
 public:
  /// What the stages before say of a sample.
  struct Input {
    const Assessment& assessment;
    float rarity;  ///< 0 if it is too common to matter.
    float threshold;
    std::uint64_t row;
    std::uint32_t elapsed;  ///< From `Schedule::advance`.
    std::uint32_t age;      ///< The monitor's.
    bool slow_turn;         ///< It is a tick on which slow changes are looked at.
    bool fitted;            ///< It has a model, so that what recurs is a fault each time.
    bool frozen;            ///< No second reference is to adapt, unless the change was acknowledged.
    bool held;              ///< The state is being copied, and none is to be set or given up.
  };

  Alarm(Memory& memory, const Signals& signals, Evidence& evidence, const WarmUp& warm_up, Standing& standing,
        Routine* routine)
      : disturbance(memory),
        episodes(memory),
        triage(memory, signals, evidence, warm_up, standing, routine, disturbance, episodes),
        evidence_(evidence),
        standing_(standing),
        routine_(routine) {}

  /// Takes every tick and end of a block, every sample that reaches the threshold, and every sample while
  /// `needs_every_sample`.
  EventKind step(const Input& in);
  [[nodiscard]] bool needs_every_sample() const;
  /// The latest sample gave the open episode its causes.
  [[nodiscard]] bool named_causes() const { return named_causes_; }

  Disturbance disturbance;
  Episodes episodes;
  Triage triage;

 private:
  bool follow_disturbance(const Input& in);
  bool follow_standing(const Input& in);
  bool follow_routine(const Input& in);
  [[nodiscard]] bool stands() const;
  EventKind tell_of_routine(const Input& in);
  /// What began as a jump has proved to be a sensor fault.
  void correct_cause(const Cause& cause);
  Event& begin(float rarity, std::uint64_t row);
  bool announce(const std::optional<Cause>& cause, float rarity, const Input& in);

  Evidence& evidence_;
  Standing& standing_;
  Routine* routine_;
  bool named_causes_ = false;
};

}  // namespace tailwatch
