#include "episodes/triage.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tailwatch {
namespace {

using Handling = Disturbance::Handling;

/// A disturbance is part of the one before it unless this many samples lie between them.
constexpr std::uint32_t calm_samples = 64;
/// A small shift that grows crosses the threshold again and again. If it is back within this many samples,
/// its episode lasts until it has been away for as many.
constexpr std::uint16_t chatter_samples = 256;
/// So does that of a loose contact, once this many severe disturbances have come in quick succession.
constexpr float chatter_rate = 2.5F;
/// A channel is clearly worse at this many times its distance from health at the last page. Pages then thin
/// out along a ramp.
constexpr float worse_ratio = 3;
/// A routine change is overdue at this many times the longest before it.
constexpr std::uint32_t overdue_ratio = 3;
/// A channel's changes are routine once more than this many have come and gone within about this many
/// samples, up to this many times the size of the largest.
constexpr float routine_returns = 2.5F;
constexpr float return_memory = 32768;
constexpr float routine_ratio = 1.25F;
/// Normal noise does not reach this many times its scale.
constexpr float chance_scales = 8;
/// Its mean distance from the baseline is `mean_level` scales. A channel with less than this part of that
/// rests most of the time, as a rain gauge does, and its moves are no noise.
constexpr float resting_part = 0.25F;
/// A change that was shorter than this counts only as a severe disturbance.
constexpr std::uint32_t shortest_return = 96;

/// A fault spreads through a plant for long, and every channel that it reaches would be a page. So each page
/// lasts four times as long as the one before, up to 512 samples for sudden news and 32,768 for the rest.
constexpr std::uint32_t most_quick_pages = 3;
constexpr std::uint32_t most_pages = 5;
std::uint32_t page_spacing(std::uint32_t pages) { return std::uint32_t{8} << 2 * pages; }

}  // namespace

Triage::Triage(Memory& memory, const Signals& signals, Evidence& evidence, const WarmUp& warm_up,
               Standing& standing, Routine* routine, Disturbance& disturbance, const Episodes& episodes)
    : state_(memory.section(Section::triage).take<State>()),
      channel_(reinterpret_cast<Channel*>(state_ + 1)),
      in_(signals),
      evidence_(evidence),
      warm_up_(warm_up),
      standing_(standing),
      routine_(routine),
      disturbance_(disturbance),
      episodes_(episodes) {}

bool Triage::valid(Table section, const Shape& shape) {
  return TableReader(section).value<State>().suspect < shape.channels;
}

float Triage::distance(std::size_t c, float value) const {
  return std::abs(value - standing_.healthy_value(c));
}

bool Triage::recurs(std::size_t c) {
  if (routine_ == nullptr) return false;
  const float offset = in_.values[c] - standing_.healthy_value(c);
  // Chance alarms are no part of a routine: they would excuse every fault of their size.
  const float scale = standing_.healthy_scale(c);
  const bool chance = disturbance_.state().severe == 0 && std::abs(offset) < chance_scales * scale &&
                      routine_->mean_distance(c) > resting_part * mean_level * scale;
  return !chance && routine_->recurs(c, offset);
}

bool Triage::is_calm() const {
  return disturbance_.state().calm >= std::max<std::uint32_t>(calm_samples, episodes_.off_delay());
}

bool Triage::is_news(std::size_t c, Symptom symptom, float rarity, std::uint64_t row, bool may_be_routine) {
  Disturbance::State& disturbance = disturbance_.state();
  const bool first = disturbance.length == 1;
  if (standing_.explains(c, symptom) || (first && warm_up_.has_moved_once(c))) {
    // A way back is seldom smooth, so only a severe spike on it counts.
    const bool clear = disturbance.severe != 0 || standing_.references[c].reason <= Standing::Reason::quiet;
    if (first && symptom != Symptom::stuck && clear && (is_calm() || paged(c) == 0) && may_page(row)) {
      state_->suspect_rarity = rarity;
      state_->suspect = static_cast<std::uint16_t>(c);
    }
    disturbance.handling = state_->acknowledged != 0 ? Handling::acknowledged : Handling::explained;
    return false;
  }
  const float from_health = distance(c, in_.values[c]);
  const bool known = from_health < worse_ratio * paged(c);
  if (known && state_->acknowledged != 0) {
    disturbance.handling = Handling::acknowledged;
    return false;
  }
  const bool familiar = symptom != Symptom::stuck && recurs(c);
  if (may_be_routine && (familiar || (is_routine(c) && from_health < routine_ratio * paged(c))) &&
      standing_.references[c].reason != Standing::Reason::fault) {
    disturbance.handling = Handling::routine;
    // So that it is remembered as having been told.
    channel_[c].returns = std::copysign(std::max(std::abs(channel_[c].returns), 1.F), channel_[c].returns);
    return false;
  }
  disturbance.handling = Handling::announced;
  // A latched episode has said all that there is to say of a channel that keeps misbehaving.
  const bool repeats = !is_calm() || (episodes_.options().latch != 0 && !standing_.references.held(c));
  if (routine_ != nullptr && (symptom == Symptom::relation || symptom == Symptom::shift) &&
      routine_->involves(c))
    return false;
  return !(known && episodes_.open() && repeats) && may_page(row);
}

std::uint16_t Triage::hold_for(std::size_t c, Symptom symptom) const {
  const Disturbance::State& disturbance = disturbance_.state();
  const bool repeated = symptom == Symptom::shift
                            ? disturbance.calm < chatter_samples
                            : (disturbance.calm < calm_samples && disturbance.severe_rate > chatter_rate) ||
                                  disturbance_.frequent();
  if (repeated && paged(c) > 0) return chatter_samples;
  // A shift has only just shown, so a few quiet samples do not prove that it is over.
  return symptom == Symptom::shift ? calm_samples : 0;
}

bool Triage::is_routine(std::size_t c) const {
  return disturbance_.frequent() || std::abs(channel_[c].returns) > routine_returns;
}

bool Triage::becomes_routine(std::size_t c) {
  float& returns = channel_[c].returns;
  if (disturbance_.state().handling != Handling::routine || std::signbit(returns)) return false;
  returns = -returns;
  return true;
}

void Triage::note_return(std::size_t c, std::uint32_t length) {
  if (length >= shortest_return) channel_[c].returns += std::copysign(1.F, channel_[c].returns);
  state_->longest = std::max(state_->longest, length);
}

bool Triage::may_page(std::uint64_t row) const {
  return !episodes_.open() ||
         episodes_.length(row) > page_spacing(std::min<std::uint32_t>(state_->quick_pages, most_quick_pages));
}

bool Triage::may_remind(std::uint64_t row) const {
  return !episodes_.open() ||
         episodes_.length(row) > page_spacing(std::min<std::uint32_t>(state_->pages, most_pages) + 1);
}

bool Triage::may_follow_up(std::uint64_t row) const {
  return !episodes_.open() ||
         episodes_.length(row) > page_spacing(std::min<std::uint32_t>(state_->pages, most_quick_pages));
}

void Triage::note_page(std::uint64_t row) {
  const std::uint32_t pages = episodes_.open() ? std::min<std::uint32_t>(state_->pages + 1U, most_pages) : 1;
  const std::uint32_t quick = std::min<std::uint32_t>(state_->quick_pages + 1U, most_quick_pages);
  state_->quick_pages = (episodes_.open() && episodes_.length(row) <= page_spacing(quick) ? quick : 1) & 15U;
  state_->pages = pages & 15U;
}

std::optional<Cause> Triage::find_spike(float& rarity) {
  const float suspect_rarity = std::exchange(state_->suspect_rarity, 0.F);
  const std::size_t c = state_->suspect;
  const float before = in_.front_end.window.row(1)[c];
  const float baseline = in_.baselines.baseline(c);
  if (!(suspect_rarity > 0) || disturbance_.length() != 2 || in_.watched[c] == 0 ||
      !(4 * std::abs(in_.values[c] - baseline) < std::abs(before - baseline)) ||
      std::abs(in_.levels[c]) > level_gate(in_, c, in_.levels[c]) ||
      (disturbance_.frequent() && paged(c) > 0)) {
    return {};
  }
  rarity = suspect_rarity;
  disturbance_.state().handling = Handling::announced;
  Cause cause = in_.front_end.cause(c, Symptom::level, baseline);
  cause.observed_offset = before;
  cause.direction = direction_of(before - baseline);
  return cause;
}

std::optional<Cause> Triage::find_worse(bool alarming) {
  for (std::size_t c = 0; c < in_.front_end.sample().size(); ++c) {
    const bool by_value = alarming && evidence_.by_channel()[c] > 0;
    const Standing::Reason reason = standing_.references[c].reason;
    if (!by_value && (reason <= Standing::Reason::quiet || !(paged(c) > 0) || in_.watched[c] == 0)) continue;
    const float value = by_value ? in_.values[c] : in_.baselines.baseline(c);
    if (!(distance(c, value) > worse_ratio * std::max(paged(c), standing_.healthy_spread(c))) ||
        (by_value && standing_.explains(c, Symptom::level))) {
      continue;
    }
    if (reason != Standing::Reason::none) standing_.references[c].reason = Standing::Reason::fault;
    if (by_value) disturbance_.state().handling = Handling::announced;
    paged(c) = distance(c, value);
    return in_.front_end.cause(c, Symptom::level, standing_.healthy_value(c));
  }
  return {};
}

std::optional<Cause> Triage::find_overdue() {
  for (std::size_t c = 0; c < in_.front_end.sample().size(); ++c) {
    SecondReferences::Channel& held = standing_.references[c];
    if (held.reason != Standing::Reason::routine ||
        held.length / overdue_ratio <= state_->longest + Disturbance::lasting_length) {
      continue;
    }
    held.reason = Standing::Reason::fault;
    return in_.front_end.cause(c, Symptom::level, held.former);
  }
  return {};
}

void Triage::note(std::size_t c) {
  recurs(c);
  paged(c) = std::max({paged(c), distance(c, in_.values[c]), standing_.healthy_spread(c)});
}

void Triage::note_evidence() {
  for (std::size_t c = 0; c < in_.front_end.sample().size(); ++c) {
    if (evidence_.by_channel()[c] > 0) note(c);
  }
}

void Triage::acknowledge() {
  state_->acknowledged = 1;
  disturbance_.state().handling = Handling::acknowledged;
  disturbance_.state().calm = 0;
}

void Triage::forget(std::uint32_t elapsed) {
  const bool calm = disturbance_.idle() && is_calm();
  if (calm) state_->acknowledged = 0;
  const bool over = calm && disturbance_.state().calm >= chatter_samples && !episodes_.open() &&
                    disturbance_.state().severe_rate < 1;
  for (std::size_t c = 0; c < in_.front_end.sample().size(); ++c) {
    Channel& channel = channel_[c];
    if (magnitude_bits(channel.paged) == 0) continue;
    channel.returns *= 1 - static_cast<float>(elapsed) * (1 / return_memory);
    if (over && std::abs(channel.returns) < 0.5F && !standing_.references.held(c)) channel = {};
  }
}

}  // namespace tailwatch
