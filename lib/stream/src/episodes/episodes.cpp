#include "episodes/episodes.hpp"

#include <algorithm>

namespace tailwatch {
namespace {

/// A disturbance this much rarer than the threshold is severe: one false alarm in eight is.
constexpr float severe_margin = 0.9F;
/// An episode goes on down to this part under the threshold.
constexpr float hysteresis = 0.4F;
/// It outlasts one quiet sample for each unusual one, more if severe, up to a bound, so as not to chatter.
constexpr std::uint32_t severe_hold = 2;
constexpr std::uint32_t longest_hold = 3;
/// For this long after a severe episode, or four times as long after a new normal, the next must be this much
/// rarer, so that an echo opens none.
constexpr std::uint16_t refractory_samples = 24;
constexpr float refractory_margin = 1.2F;
/// A change is the new normal after this long, and longer for each unit of rarity past the threshold.
constexpr float shortest_wait = 16;
constexpr float wait_per_rarity = 4;
constexpr float longest_wait = 60;
/// A mild disturbance is learnt if it is no longer than this.
constexpr std::uint32_t learnt_length = 16;
/// More severe disturbances, or more new normals, than this within about `rate_memory` samples are how the
/// machine runs.
constexpr float rate_memory = 2048;
constexpr float routine_severe_alarms = 8;
constexpr float routine_changes = 1.6F;
/// An episode that outlives its new baseline this long is learnt by the margins.
constexpr std::uint32_t settle_after = 128;

std::uint32_t one_more(std::uint32_t count) { return count != UINT32_MAX ? count + 1 : count; }

}  // namespace

bool Episodes::valid(Table section, const Shape& shape) {
  const Event& event = reinterpret_cast<const State*>(section.data())->event;
  return event.kind <= EventKind::stale && event.ending <= Ending::acknowledged &&
         event.cause_count <= Event::max_causes &&
         std::ranges::all_of(event.cause_slots, [&](const Cause& cause) {
           return cause.channel < shape.channels && cause.symptom <= Symptom::stuck;
         });
}

void Episodes::track_disturbance(float rarity, float threshold, const Settings& settings) {
  State& s = *state_;
  float bar = threshold;
  if (s.disturbed != 0 && open()) bar *= 1 - hysteresis;
  if (s.refractory_period != 0) {
    if (s.disturbed == 0) bar += refractory_margin;
    --s.refractory_period;
  }
  if (s.severe != 0) s.refractory_period = s.accepted != 0 ? 4 * refractory_samples : refractory_samples;
  s.quiet = rarity >= bar ? 0 : one_more(s.quiet);
  if (s.quiet == 0 || s.disturbed != 0) s.disturbed = one_more(s.disturbed);
  if (rarity >= threshold + severe_margin && s.severe == 0) {
    s.severe = 1;
    s.severe_alarm_rate += 1;
  }
  const std::uint32_t earned =
      std::min(s.disturbed - s.quiet + (s.severe != 0 ? severe_hold : 0), longest_hold);
  if (s.quiet > (open() ? std::max<std::uint32_t>(earned, settings.off_delay) : 0))
    s.disturbed = s.severe = 0;
}

EventKind Episodes::step(float rarity, float threshold, const Settings& settings, std::uint64_t row) {
  State& s = *state_;
  track_disturbance(rarity, threshold, settings);
  if (!open()) {
    if (s.disturbed <= settings.on_delay) return EventKind::none;
    notice(EventKind::open, row).episode = ++s.number;
    s.event.length = s.length = 1;
    return EventKind::open;
  }
  if (s.disturbed != 0 || (settings.latch && s.acknowledged == 0)) {
    s.event.length = s.length = one_more(s.length);
    return EventKind::none;
  }
  s.event.row = row;
  s.event.ending = s.acknowledged != 0 ? Ending::acknowledged
                   : s.accepted != 0   ? Ending::new_normal
                                       : Ending::recovered;
  s.length = s.accepted = s.acknowledged = 0;
  return s.event.kind = EventKind::close;
}

bool Episodes::peaks(float rarity) {
  if (!open() || !(rarity > state_->event.rarity)) return false;
  state_->event.rarity = rarity;
  return true;
}

bool Episodes::accepts(float threshold, const Settings& settings) {
  State& s = *state_;
  if (!open() || s.accepted != 0 || s.quiet != 0 || (settings.latch && s.acknowledged == 0)) return false;
  const float wait =
      settings.accept_after != 0
          ? settings.accept_after
          : std::min(shortest_wait + wait_per_rarity * (s.event.rarity - threshold), longest_wait);
  if (s.acknowledged == 0 && static_cast<float>(s.disturbed) < wait) return false;
  s.accepted = 1;
  s.change_rate += 1;
  return true;
}

void Episodes::acknowledge() {
  if (open()) state_->acknowledged = 1;
}

Event& Episodes::notice(EventKind kind, std::uint64_t row) {
  state_->event = {};
  state_->event.row = row;
  state_->event.kind = kind;
  return state_->event;
}

void Episodes::age(std::uint32_t elapsed) {
  const float kept = 1 - static_cast<float>(elapsed) * (1 / rate_memory);
  state_->severe_alarm_rate *= kept;
  state_->change_rate *= kept;
}

bool Episodes::safe_to_learn() const {
  const State& s = *state_;
  return s.disturbed == 0 ||
         (s.disturbed <= learnt_length && (s.severe == 0 || s.severe_alarm_rate > routine_severe_alarms));
}

bool Episodes::settling() const {
  return state_->change_rate > routine_changes ||
         (state_->accepted != 0 && state_->disturbed >= settle_after);
}

}  // namespace tailwatch
