#pragma once

#include <cstdint>

#include "support/memory.hpp"
#include "tailwatch/event.hpp"
#include "tailwatch/settings.hpp"

namespace tailwatch {

/// Turns rarities into episodes, and says which samples are safe to learn from. A disturbance is a run of
/// unusual samples; it opens an episode after the on-delay, and a latched episode outlives it.
class Episodes {
 public:
  struct State {
    Event event;                      ///< The latest.
    std::uint32_t number;             ///< Of the latest episode.
    std::uint32_t length;             ///< Samples in alarm; 0 if none is open.
    std::uint32_t disturbed;          ///< Samples since the present disturbance began; 0 if there is none.
    std::uint32_t quiet;              ///< Samples in a row that were clearly under the threshold.
    float severe_alarm_rate;          ///< A leaky count of severe disturbances.
    float change_rate;                ///< A leaky count of new normals.
    std::uint16_t refractory_period;  ///< Samples left in which it takes more to begin another.
    std::uint16_t severe;             ///< The disturbance is too far past the threshold to be a false alarm.
    std::uint16_t accepted;
    std::uint16_t acknowledged;
  };

  explicit Episodes(Memory& memory) : state_(memory.section(Section::episodes).take<State>()) {}
  static bool valid(Table section, const Shape& shape);

  /// Takes a sample's rarity. The event is complete but for its causes.
  EventKind step(float rarity, float threshold, const Settings& settings, std::uint64_t row);
  /// Whether this rarity is the open episode's highest yet, which it then notes.
  bool peaks(float rarity);
  /// Whether the disturbance has lasted long enough to be the new normal, which it then notes.
  bool accepts(float threshold, const Settings& settings);
  void acknowledge();
  /// Begins an event that belongs to no episode.
  Event& notice(EventKind kind, std::uint64_t row);
  void age(std::uint32_t elapsed);

  [[nodiscard]] bool open() const { return state_->length != 0; }
  [[nodiscard]] bool idle() const {
    return (state_->length | state_->disturbed | state_->refractory_period) == 0;
  }
  /// A healthy stream's own false alarms must be learnt, or the rate would creep up; faults must not be, or
  /// the next would be missed. What keeps happening is no longer news.
  [[nodiscard]] bool safe_to_learn() const;
  /// A change that a new baseline did not absorb, such as more noise, has to be learnt by the margins. It
  /// shows as an episode that goes on, or as one new normal soon after another.
  [[nodiscard]] bool settling() const;
  [[nodiscard]] State& state() const { return *state_; }

 private:
  void track_disturbance(float rarity, float threshold, const Settings& settings);

  State* state_;
};

}  // namespace tailwatch
