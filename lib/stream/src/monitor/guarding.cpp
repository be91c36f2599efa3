// What a monitor does about channels that it does not know yet.

#include <algorithm>

#include "monitor/core.hpp"

namespace tailwatch {
namespace {

/// The evidence of a gross value, in bits: more than any margins as young could give.
constexpr float gross_bits = 64;
/// A monitor that starts from a model has this many samples in which to find itself in another season.
constexpr std::uint32_t arrival_samples = 8;

}  // namespace

Core::Guarded Core::guard(Assessment& assessment) {
  using enum WarmUp::Finding;
  Guarded guarded;
  guarding_ = false;
  for (std::size_t c = 0; c < config_.model.shape.channels; ++c) {
    if (!warm_up.guards(c, expectation.baselines)) continue;
    guarding_ = true;
    if (warm_up.count(c) == Baselines::placing_values && front_end.missing(c) == 0)
      expectation.baselines.absorb_rounding(c, front_end);
    if (front_end.missing(c) != 0 || (standing.references.held(c) && !warm_up.has_moved_once(c))) continue;
    const WarmUp::Finding finding = warm_up.check(c, front_end, expectation.baselines);
    // The origin of a channel that has only given a huge code would hide that its readings vary.
    if (const float value = front_end.values()[c];
        (warm_up.has_moved_once(c) || warm_up.count(c) < WarmUp::ranked_count) && learning_ &&
        std::abs(value) > 1024 * std::abs(front_end.origins()[c] + value))
      move_origin(c, value);
    if (finding == none) continue;
    guarded.withheld = true;
    if (finding == gross) {
      guarded.gross = true;
      evidence.add(c, gross_bits, assessment);
    } else if (finding != withheld && learning_) {
      if (finding == alive && schedule.ready())
        guarded.alive = front_end.cause(c, Symptom::level, warm_up.rest(c));
      restart_channel(c, finding == alive && schedule.ready());
    }
    if (expectation.roles[c] != Roles::alone) expectation.baselines.sums()[c] = 0;
  }
  return guarded;
}

bool Core::recognise_forms(bool telling) {
  if (front_end.counters == nullptr || !((telling && learning_) || front_end.counters->changed()))
    return false;
  const std::optional<std::size_t> changed = front_end.recognise();
  if (!changed) return false;
  standing.forget(*changed);
  restart_channel(*changed, false);
  warm_up.forget(*changed);
  front_end.drop(*changed);
  guarding_ = true;
  return true;
}

void Core::restart_channel(std::size_t c, bool was_at_rest) {
  if (was_at_rest) standing.hold_rest(c, warm_up.rest(c), front_end.values()[c] - warm_up.rest(c));
  if (standing.wear.state().fixed == 0) standing.wear[c].unit = 0;
  move_origin(c, -front_end.origins()[c]);
  expectation.baselines.forget(c);
  warm_up.restart(c);
  expectation.relations.forget(c);
  margin_learner.clear(c);
  if (routine != nullptr) routine->forget(c);
  standing.assign_role(c);
  if (!alarm.disturbance.announced()) alarm.disturbance.dismiss();
  schedule.state().young = 1;
  schedule.plan(0);
  restart();
}

void Core::move_origin(std::size_t c, float by) {
  const float shift = expectation.baselines.move_origin(c, front_end, by);
  warm_up.move_origin(c, shift);
  standing.move_origin(c, shift);
  if (routine != nullptr) routine->move_origin(c, shift);
}

bool Core::find_own_season(const Assessment& assessment) {
  Baselines& baselines = expectation.baselines;
  if (!learning_ || baselines.state().settling + arrival_samples <= Baselines::settled_age) return false;
  const auto allowed = [&](std::size_t c) {
    const float level = features.signals().levels[c];
    return standing.wear.allows(c, front_end.values()[c], expand(level_gate(features.signals(), c, level)));
  };
  const std::size_t leader = evidence.leading_channel(assessment);
  if (!standing.wear.wanders(leader) || !allowed(leader)) return false;
  // Baselines that are set together keep their channels' relations.
  for (std::size_t c = 0; c < config_.model.shape.channels; ++c) {
    if (allowed(c) && expectation.roles.is_related(c))
      baselines.place(c, front_end.values()[c], Baselines::grown_age);
  }
  restart();
  return true;
}

}  // namespace tailwatch
