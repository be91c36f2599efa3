#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "features/feature_bank.hpp"
#include "learning/warm_up.hpp"
#include "standing/second_references.hpp"
#include "standing/sensor_faults.hpp"
#include "standing/wear.hpp"

namespace tailwatch {

/// All that keeps an alarm standing after the features have fallen quiet, and the roles that follow from it.
class Standing {
 public:
  using Reason = SecondReferences::Reason;

  Standing(Memory& memory, FeatureBank& features, FrontEnd& front_end, Expectation& expectation,
           const WarmUp& warm_up);

  /// Deals with a channel whose `symptom` has lasted for `length` samples.
  void hold(std::size_t c, Symptom symptom, Reason reason, std::uint32_t length);
  /// A channel that had always read `rest` has begun again. Going back there will be no news.
  void hold_rest(std::size_t c, float rest, float first_move);
  /// Notes which channels are active.
  void note(std::span<const Exceedance> exceedances);

  /// These take a tick, or with an `elapsed` of 0 look only for the end of a fault. The first gives a sensor
  /// fault that has begun.
  std::optional<Cause> check_sensors(std::uint32_t elapsed);
  /// Returns the length of a change that is over, or 0. `age` is the monitor's.
  std::uint32_t check_reference(std::size_t c, std::uint32_t elapsed, std::uint32_t age);
  /// Takes a tick, before the baselines move. While the wear has no fixed references, it learns if `healthy`.
  void measure_wear(std::uint32_t elapsed, bool healthy);
  /// Gives a channel whose wear has become news.
  std::optional<Cause> check_wear(bool may_page);
  /// Takes a tick: a channel that has been quiet for long gets a scale to match.
  void check_quiet(std::uint32_t elapsed);
  /// A channel that cannot follow its own values keeps in step with those that predict it.
  void correct_moves(float* moves);

  /// What the routine, which has a far longer memory, knows of a channel.
  struct Opinion {
    float mean;
    float range;       ///< The distance from there that it has reached three times; 0 if that is not known.
    float slow_range;  ///< Likewise of its slowest average.
    bool ordinary;     ///< It has been as it used to be for a whole day.
  };
  /// Ends a fault whose former reference has proved to be only one of the channel's usual states.
  void revise(std::size_t c, const Opinion& opinion, bool fitted);
  /// Takes all that stands as known.
  void acknowledge();
  void move_origin(std::size_t c, float shift);
  /// Ends all that stands in a channel, and forgets its spells and its reference.
  void forget(std::size_t c);
  void assign_role(std::size_t c);

  [[nodiscard]] std::size_t channels() const { return front_end_.sample().size(); }
  [[nodiscard]] bool stands() const;
  /// A change or a sensor fault in this channel keeps an alarm standing.
  [[nodiscard]] bool is_at_fault(std::size_t c) const {
    return sensors.fault(c) != SensorFaults::Fault::none || references[c].reason == Reason::fault;
  }
  [[nodiscard]] bool is_wearing(std::size_t c) const { return wear.stands() && is_worn(c); }
  /// A change in this channel was accepted.
  [[nodiscard]] bool is_accepted(std::size_t c) const { return references[c].reason == Reason::accepted; }
  /// Some channel is in a change that keeps coming and going.
  [[nodiscard]] bool any_routine() const;
  [[nodiscard]] bool is_ranked(std::size_t c) const { return expectation_.roles[c] != Roles::ignored; }
  /// False only if no channel has a second reference or a sensor fault.
  [[nodiscard]] bool any_held() const { return expectation_.roles.partial() || expectation_.roles.stale(); }
  /// Some fault may end on any sample.
  [[nodiscard]] bool needs_every_sample() const;
  /// What a channel would read if nothing were wrong, less its origin.
  [[nodiscard]] float healthy_value(std::size_t c) const;
  /// The distance from there that a healthy channel seldom passes, on the side of the latest value.
  [[nodiscard]] float healthy_spread(std::size_t c) const;
  /// Its unit of level while it was healthy.
  [[nodiscard]] float healthy_scale(std::size_t c) const;
  /// The smallest change that it has shown.
  [[nodiscard]] float resolution(std::size_t c) const { return expectation_.baselines[c].resolution; }
  /// Whether a channel's `symptom` is only its way back to health, or a rest such as it often takes.
  [[nodiscard]] bool explains(std::size_t c, Symptom symptom) const;
  /// For a channel that has a sensor fault.
  [[nodiscard]] Cause sensor_cause(std::size_t c) const;
  /// 0 for a channel that is as it was learnt, and 1 or more for one that would keep an alarm standing.
  [[nodiscard]] float departure(std::size_t c) const;

  SensorFaults sensors;
  SecondReferences references;
  Wear wear;

 private:
  [[nodiscard]] bool is_worn(std::size_t c) const;
  [[nodiscard]] bool is_silent(std::size_t c) const;
  /// How many of a channel's values have been learnt.
  [[nodiscard]] std::uint32_t experience(std::size_t c) const;
  void restart_features();

  FeatureBank& features_;
  FrontEnd& front_end_;
  Expectation& expectation_;
  const WarmUp& warm_up_;
};

}  // namespace tailwatch
