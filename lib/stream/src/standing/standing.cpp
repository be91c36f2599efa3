#include "standing/standing.hpp"

#include <algorithm>
#include <cmath>

#include "features/flicker.hpp"
#include "support/saturating.hpp"

namespace tailwatch {
namespace {

/// A second baseline is set again, if its channel still leads a disturbance, no sooner than at this age.
constexpr std::uint32_t least_replaced_age = 16;
/// A change that is no fault becomes the only reference once it has lasted for half of the monitor's life,
/// within these bounds, or once a channel that came alive has grown. Until then, going back is no news.
constexpr std::uint32_t shortest_trial = 8192;
constexpr std::uint32_t longest_trial = 65536;
/// From this departure on, a channel is healthy at its fixed reference, and not at its baseline.
constexpr float worn_departure = 0.25F;
/// The stuck feature cannot tell rests longer than this apart.
constexpr std::uint32_t longest_ranked_rest = 32;
/// A freeze that began within this many samples of a change is that change.
constexpr std::uint32_t same_onset = 64;

}  // namespace

Standing::Standing(Memory& memory, FeatureBank& features, FrontEnd& front_end, Expectation& expectation,
                   const WarmUp& warm_up)
    : sensors(memory),
      references(memory, features.signals(), expectation),
      wear(memory),
      features_(features),
      front_end_(front_end),
      expectation_(expectation),
      warm_up_(warm_up) {}

void Standing::restart_features() {
  front_end_.skip();
  features_.restart();
}

std::uint32_t Standing::experience(std::size_t c) const {
  // A fleet's channel need not be one of this device's.
  if (expectation_.baselines[c].unplaced != 0) return 0;
  if (warm_up_.count(c) < WarmUp::mature_count) return warm_up_.count(c);
  return saturating_add(wear.state().learnt, wear.state().watched);
}

void Standing::assign_role(std::size_t c) {
  Roles::Role role = Roles::full;
  if (references.held(c)) role = references[c].warming_up != 0 ? Roles::learnt_alone : Roles::alone;
  if (warm_up_.count(c) < WarmUp::ranked_count && !references.held(c))
    role = warm_up_.count(c) < WarmUp::related_count ? Roles::ignored : Roles::unlearnt;
  if (sensors.fault(c) == SensorFaults::Fault::frozen || !expectation_.baselines.placed(c))
    role = Roles::ignored;
  expectation_.roles.set(c, role);
}

void Standing::hold(std::size_t c, Symptom symptom, Reason reason, std::uint32_t length) {
  Baselines& baselines = expectation_.baselines;
  if (!expectation_.roles.is_watched(c)) return;
  if (symptom == Symptom::stuck) {
    sensors.freeze(c, front_end_.values()[c], length);
    if (reason != Reason::fault) sensors.acknowledge(c);
  } else {
    if (references.held(c) && baselines.age(c) < least_replaced_age && reason <= references[c].reason) return;
    // What was accepted and has since held steady is where this fault will have to come back to.
    if (reason == Reason::fault && references[c].reason == Reason::accepted && baselines[c].youth == 0)
      references.adopt(c);
    references.hold(c, reason, healthy_value(c), symptom == Symptom::relation || symptom == Symptom::shift,
                    warm_up_.count(c) < WarmUp::ready_count);
    baselines.place(c, front_end_.values()[c], 1);
    restart_features();
  }
  assign_role(c);
}

void Standing::hold_rest(std::size_t c, float rest, float first_move) {
  if (!references.held(c)) {
    references[c] = {.former = rest,
                     .former_scale = std::max(std::abs(first_move) * (1.F / 64), 1e-30F),
                     .reason = Reason::accepted};
  }
  references[c].warming_up = 1;
}

void Standing::note(std::span<const Exceedance> exceedances) {
  for (const Exceedance& exceedance : exceedances) {
    const FeatureId id = feature_specs[exceedance.feature].id;
    if (id == FeatureId::level || id == FeatureId::step) references.note_activity(exceedance.channel);
  }
}

Cause Standing::sensor_cause(std::size_t c) const {
  const float healthy = healthy_value(c);
  const bool missing = sensors.fault(c) == SensorFaults::Fault::missing;
  const bool railed = !missing && std::abs(front_end_.values()[c] - healthy) >= healthy_spread(c);
  Cause cause = front_end_.cause(c,
                                 missing  ? Symptom::missing
                                 : railed ? Symptom::rail
                                          : Symptom::stuck,
                                 healthy);
  if (!railed) cause.direction = 0;
  if (missing) cause.observed_offset = not_a_number;
  return cause;
}

std::optional<Cause> Standing::check_sensors(std::uint32_t elapsed) {
  std::optional<Cause> found;
  for (std::size_t c = 0; c < channels() && (elapsed != 0 || any_held()); ++c) {
    const SensorFaults::Fault before = sensors.fault(c);
    if (before == SensorFaults::Fault::none && (elapsed == 0 || sensors.is_lively(c, front_end_))) continue;
    const bool begun = sensors.check(c, front_end_, elapsed, experience(c));
    if (sensors.fault(c) == before) continue;
    assign_role(c);
    if (!begun) {
      restart_features();
    } else if (sensors.fault(c) == SensorFaults::Fault::frozen && references.held(c) &&
               references[c].length <= sensors.rest(c).length + same_onset &&
               references[c].reason != Reason::fault) {
      sensors.acknowledge(c);
    } else if (!found) {
      found = sensor_cause(c);
    }
  }
  return found;
}

std::uint32_t Standing::check_reference(std::size_t c, std::uint32_t elapsed, std::uint32_t age) {
  if (!references.held(c)) return 0;
  const SecondReferences::Channel& held = references[c];
  std::uint32_t length = 0;
  if (references.update(c, elapsed)) {
    if (held.reason > Reason::returning || wear.stands()) length = held.length + 1;
    references.restore(c);
    wear.jump(c, held.former);
  } else if (held.reason != Reason::fault &&
             held.length > (held.warming_up != 0 ? Baselines::grown_age
                                                 : std::clamp(age / 2, shortest_trial, longest_trial))) {
    references.adopt(c);
  } else {
    return 0;
  }
  assign_role(c);
  restart_features();
  return length;
}

void Standing::check_quiet(std::uint32_t elapsed) {
  const Signals& signals = features_.signals();
  for (std::size_t c = 0; c < channels(); ++c) {
    if (!expectation_.roles.is_watched(c) || sensors.rest(c).length != 0 ||
        !references.has_gone_quiet(c, elapsed))
      continue;
    // A switch is never past its gates, and is not quiet for that.
    if (std::abs(signals.levels[c]) > mean_level || signals.baselines.resolution(c) > mean_level / 4) {
      references.note_activity(c);
      continue;
    }
    references.hold(c, Reason::quiet, signals.baselines.baseline(c), false, false);
    references[c].shrinking = 1;
    references[c].quiet.length = 0;
    expectation_.baselines.place(c, signals.baselines.baseline(c), least_replaced_age);
    assign_role(c);
  }
}

bool Standing::is_silent(std::size_t c) const {
  return front_end_.missing(c) > FrontEnd::long_gap || sensors.fault(c) != SensorFaults::Fault::none;
}

void Standing::measure_wear(std::uint32_t elapsed, bool healthy) {
  const Baselines& baselines = expectation_.baselines;
  const float per_sample = 1 / static_cast<float>(elapsed);
  const Wear::Rates rates = wear.rates(elapsed);
  for (std::size_t c = 0; c < channels(); ++c) {
    if (expectation_.roles[c] == Roles::ignored || is_silent(c)) continue;
    const bool held = references.held(c);
    const float mean = baselines.value_at(c, baselines.sums()[c] * per_sample);
    const bool unmoved = magnitude_bits(baselines[c].resolution) == 0 && is_flicker(features_.signals(), c);
    wear.take(c, unmoved && wear[c].unit > 0 && !held ? wear[c].reference : mean, baselines, rates,
              healthy && !held);
    // The average takes a while to show all of a change that is known.
    const Reason reason = references[c].reason;
    if (reason == Reason::routine ||
        (reason == Reason::accepted && references[c].length < Baselines::grown_age))
      wear.excuse(c);
  }
  wear.advance(elapsed);
}

std::optional<Cause> Standing::check_wear(bool may_page) {
  std::size_t c = 0;
  if (!wear.find_news(expectation_.baselines, may_page, c)) return {};
  // That channel has been paged, and is paged again if it gets worse.
  if (references[c].reason == Reason::fault) return {};
  Cause cause = front_end_.cause(c, Symptom::wear, wear[c].reference);
  cause.observed_offset = wear.average(c);
  cause.direction = direction_of(wear[c].average);
  return cause;
}

void Standing::correct_moves(float* moves) {
  if (!expectation_.roles.partial()) return;
  for (std::size_t c = 0; c < channels(); ++c) {
    if (expectation_.roles.is_related(c)) continue;
    const float predicted = expectation_.relations.predict(c, moves);
    if (references.held(c)) references[c].former += predicted * references[c].former_scale;
    if (is_silent(c)) moves[c] = references.held(c) ? 0 : predicted;
  }
}

void Standing::revise(std::size_t c, const Opinion& opinion, bool fitted) {
  // A change that only lasts leaves a range of about a quarter of its size.
  constexpr float least_spreads = 3;
  // More noise widens the range too, but leaves a second baseline of this age near the first.
  constexpr std::uint32_t least_age = 32;
  Baselines& baselines = expectation_.baselines;
  const float spread = healthy_spread(c);
  const float distance = std::abs(baselines.baseline(c) - references[c].former);
  const bool hasty = !fitted && warm_up_.count(c) < WarmUp::mature_count && baselines.age(c) >= least_age &&
                     opinion.range > least_spreads * spread && distance < 2 * opinion.range &&
                     4 * distance > opinion.range;
  if (!hasty && !(opinion.ordinary && std::abs(front_end_.values()[c] - references[c].former) < spread))
    return;
  references.adopt(c);
  baselines.place(c, opinion.mean, Baselines::settled_age);
  if (hasty) baselines.set_scale(c, std::max(opinion.range, baselines[c].scale));
  assign_role(c);
  restart_features();
}

void Standing::acknowledge() {
  wear.acknowledge();
  for (std::size_t c = 0; c < channels(); ++c) {
    sensors.acknowledge(c);
    if (references[c].reason == Reason::fault) references[c].reason = Reason::accepted;
  }
}

void Standing::forget(std::size_t c) {
  sensors.forget(c);
  references.adopt(c);
  wear[c] = {.anchoring = wear[c].anchoring};
}

void Standing::move_origin(std::size_t c, float shift) {
  references[c].former -= shift;
  wear[c].reference -= shift;
}

bool Standing::stands() const {
  bool any = wear.stands();
  for (std::size_t c = 0; c < channels(); ++c)
    any |= sensors.stands(c) || references[c].reason == Reason::fault;
  return any;
}

bool Standing::any_routine() const {
  for (std::size_t c = 0; c < channels() && any_held(); ++c) {
    if (references[c].reason == Reason::routine) return true;
  }
  return false;
}

bool Standing::needs_every_sample() const {
  if (!any_held()) return false;
  for (std::size_t c = 0; c < channels(); ++c) {
    if (sensors.stands(c) || references[c].return_sum > 0) return true;
  }
  return false;
}

bool Standing::is_worn(std::size_t c) const {
  return wear.state().fixed != 0 && wear.departure(c, expectation_.baselines) > worn_departure;
}

float Standing::healthy_value(std::size_t c) const {
  if (references.held(c)) return references[c].former;
  return is_worn(c) ? wear[c].reference : expectation_.baselines.baseline(c);
}

float Standing::healthy_scale(std::size_t c) const {
  return references.held(c) ? references[c].former_scale : expectation_.baselines[c].scale;
}

float Standing::healthy_spread(std::size_t c) const {
  return healthy_scale(c) *
         expand(level_gate(features_.signals(), c, front_end_.values()[c] - healthy_value(c)));
}

bool Standing::explains(std::size_t c, Symptom symptom) const {
  if (symptom == Symptom::stuck) {
    const std::uint32_t usual = sensors.rest(c).usual;
    return usual >= longest_ranked_rest ||
           features_.find(FeatureId::stuck)->traits.sizes[c] <= 2.F * static_cast<float>(usual);
  }
  if (!references.held(c) && !is_worn(c)) return false;
  const float healthy = healthy_value(c);
  const float value = front_end_.values()[c];
  const float baseline = expectation_.baselines.baseline(c);
  const bool towards = (value < baseline) == (healthy < baseline);
  if (std::abs(value - healthy) < 2 * healthy_spread(c)) return towards || references.held(c);
  // A channel that came alive has only its exact rest to go back to.
  const bool came_alive = references[c].warming_up != 0 && references[c].reason == Reason::accepted;
  return towards && (value < baseline) == (healthy < value) && !came_alive;
}

float Standing::departure(std::size_t c) const {
  float departure = wear.departure(c, expectation_.baselines);
  if (references[c].reason >= Reason::accepted && references[c].warming_up == 0)
    departure = std::max(departure, references.departure(c));
  return std::max(departure, is_at_fault(c) ? 1.F : 0.F);
}

}  // namespace tailwatch
