#include "episodes/episodes.hpp"

#include <algorithm>

namespace tailwatch {

Episodes::Episodes(Memory& memory)
    : state_(memory.section(Section::episodes).take<State>()),
      stored_(memory.section(Section::alarm_options).take<Options>()) {}

bool Episodes::valid(Table section, const Shape& shape) {
  const Event& event = reinterpret_cast<const State*>(section.data())->event;
  return event.kind <= EventKind::routine && event.ending <= Ending::acknowledged &&
         event.cause_count <= Event::max_causes &&
         std::ranges::all_of(event.cause_slots, [&](const Cause& cause) {
           return cause.channel < shape.channels && cause.symptom <= last_symptom;
         });
}

void Episodes::store_options(const Settings& settings) {
  *stored_ = {settings.on_delay, settings.off_delay, settings.accept_after, settings.accept_after_seconds,
              settings.latch ? 1U : 0U};
}

void Episodes::configure(const Settings& settings, float sample_period) {
  options_ = *stored_;
  if (settings.on_delay != 0) options_.on_delay = settings.on_delay;
  if (settings.off_delay != 0) options_.off_delay = settings.off_delay;
  if (settings.latch) options_.latch = 1;
  if (settings.accept_after != 0 || settings.accept_after_seconds > 0) {
    options_.accept_after = settings.accept_after;
    options_.accept_after_seconds = settings.accept_after_seconds;
  }
  if (options_.accept_after_seconds > 0 && sample_period > 0) {
    const float samples = std::clamp(options_.accept_after_seconds / sample_period, 1.F, 2e9F);
    options_.accept_after = static_cast<std::uint32_t>(static_cast<std::int32_t>(samples));
  }
  if (options_.latch != 0) options_.accept_after = 0;
}

Ending Episodes::forced_ending(std::uint64_t row) const {
  if (!open()) return Ending::none;
  if (state_->acknowledged != 0) return Ending::acknowledged;
  return options_.accept_after != 0 && length(row) > options_.accept_after ? Ending::new_normal
                                                                           : Ending::none;
}

Event& Episodes::begin(float rarity, std::uint64_t row) {
  State& s = *state_;
  notice(EventKind::open, row);
  s.event.episode = ++s.number;
  s.event.length = s.open = 1;
  s.event.rarity = rarity;
  s.opened = static_cast<std::uint32_t>(row);
  s.clear = 0;
  return s.event;
}

bool Episodes::recovers(bool wrong, bool lingers, std::uint64_t row) {
  State& s = *state_;
  s.clear = wrong || options_.latch != 0 ? 0 : s.clear + 1;
  if (!lingers && s.clear > off_delay()) return true;
  s.event.length = length(row);
  return false;
}

void Episodes::close(Ending ending, std::uint64_t row) {
  State& s = *state_;
  s.event.kind = EventKind::close;
  s.event.row = row;
  s.event.length = length(row) - 1;
  s.event.ending = ending;
  s.hold = s.open = s.acknowledged = 0;
}

bool Episodes::peaks(float rarity) {
  if (!open() || !(rarity > state_->event.rarity)) return false;
  state_->event.rarity = rarity;
  return true;
}

void Episodes::acknowledge() {
  if (open()) state_->acknowledged = 1;
}

EventKind Episodes::notice(EventKind kind, std::uint64_t row, const std::optional<Cause>& cause) {
  Event& event = state_->event = {};
  event.row = row;
  if (cause) event.cause_slots[event.cause_count++] = *cause;
  return event.kind = kind;
}

bool Episodes::needs_every_sample(bool stands) const {
  return open() &&
         (state_->acknowledged != 0 || options_.accept_after != 0 || (!stands && options_.latch == 0));
}

}  // namespace tailwatch
