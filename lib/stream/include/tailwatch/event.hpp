#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "tailwatch/stages.hpp"

namespace tailwatch {

enum class EventKind : std::uint8_t {
  none,
  open,     ///< An episode began. It supersedes any that was open.
  close,    ///< The latest ended, and nothing else stands.
  ready,    ///< Warm-up is over.
  drift,    ///< A channel's baseline has moved far from where it was fitted.
  stale,    ///< Recent extremes lie in other directions than the model's.
  alive,    ///< A channel that had never moved has begun to.
  routine,  ///< A change has come and gone so often that its like raises no more alarms.
};

enum class Ending : std::uint8_t { none, recovered, new_normal, acknowledged };

/// What was unusual about a channel.
enum class Symptom : std::uint8_t {
  level,
  relation,
  step,
  shift,
  noise,
  stuck,
  missing,
  rail,
  wear,
  hour,       ///< It is not as it usually is at this time of day.
  last_hour,  ///< Its mean over the last whole hour was not, as when a job did not run.
  idle,       ///< It has not run for so many samples: those are what is observed and expected.
  running,    ///< It has not stopped, likewise.
  quiet,      ///< It changes far less than it does: the mean change is what is observed and expected.
};
inline constexpr Symptom last_symptom = Symptom::quiet;

struct Cause {
  std::uint16_t channel = 0;
  Symptom symptom = Symptom::level;
  std::int8_t direction = 0;  ///< 1 above what was expected, -1 below it, 0 if neither applies.
  float share = 0;            ///< Its part of the evidence, from 0 to 1.
  // The offset is kept apart so that a small change on a large value keeps its digits.
  float origin = 0;
  float observed_offset = 0;
  float expected_offset = 0;

  template <class Real = float>
  [[nodiscard]] Real observed() const {
    return Real{origin} + Real{observed_offset};
  }
  template <class Real = float>
  [[nodiscard]] Real expected() const {
    return Real{origin} + Real{expected_offset};
  }
};

struct Event {
  static constexpr std::size_t max_causes = 4;

  std::uint64_t row = 0;      ///< The sample that raised the event, from 1.
  std::uint32_t episode = 0;  ///< From 1; 0 for events that belong to no episode.
  std::uint32_t length = 0;   ///< Samples in alarm so far.
  float rarity = 0;           ///< The episode's peak so far.
  Label label{};              ///< At the peak.
  EventKind kind = EventKind::none;
  Ending ending = Ending::none;
  std::uint16_t cause_count = 0;
  std::array<Cause, max_causes> cause_slots{};

  /// The channels responsible, most responsible first.
  [[nodiscard]] std::span<const Cause> causes() const { return {cause_slots.data(), cause_count}; }
};

}  // namespace tailwatch
