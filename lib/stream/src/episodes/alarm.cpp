#include "episodes/alarm.hpp"

#include <algorithm>

namespace tailwatch {
namespace {

using Handling = Disturbance::Handling;

Standing::Reason reason_for(Handling handling) {
  if (handling == Handling::announced) return Standing::Reason::fault;
  if (handling == Handling::acknowledged) return Standing::Reason::accepted;
  return handling == Handling::routine ? Standing::Reason::routine : Standing::Reason::returning;
}

}  // namespace

EventKind Alarm::step(const Input& in) {
  named_causes_ = false;
  disturbance.track(in.rarity, in.threshold);
  if (const Ending ending = episodes.forced_ending(in.row); ending != Ending::none) {
    triage.note_evidence();
    triage.acknowledge();
    standing_.acknowledge();
    if (routine_ != nullptr) routine_->acknowledge();
    episodes.close(ending, in.row);
    return EventKind::close;
  }
  // All go on, since each keeps its own account of the sample.
  const bool disturbed = follow_disturbance(in);
  const bool stood = follow_standing(in);
  if (follow_routine(in) || stood || disturbed) return EventKind::open;
  if (!episodes.open()) return disturbance.length() == 1 ? tell_of_routine(in) : EventKind::none;

  const bool lingers = disturbance.announced();
  if (!episodes.recovers((lingers && disturbance.unusual()) || stands(), lingers, in.row))
    return EventKind::none;
  episodes.close(Ending::recovered, in.row);
  return EventKind::close;
}

EventKind Alarm::tell_of_routine(const Input& in) {
  if (!triage.becomes_routine(evidence_.leading_channel(in.assessment))) return EventKind::none;
  episodes.notice(EventKind::routine, in.row);
  evidence_.name_causes(in.assessment, episodes.state().event);
  return EventKind::routine;
}

Event& Alarm::begin(float rarity, std::uint64_t row) {
  triage.note_page(row);
  return episodes.begin(rarity, row);
}

bool Alarm::announce(const std::optional<Cause>& cause, float rarity, const Input& in) {
  if (!cause) return false;
  // Of two pieces of news in one sample, the second is one more cause.
  const bool same_sample = episodes.open() && episodes.length(in.row) == 1;
  Event& event = same_sample ? episodes.state().event : begin(std::max(rarity, in.threshold), in.row);
  const bool named = std::ranges::count(event.causes(), cause->channel, &Cause::channel) != 0;
  if (!named && event.cause_count < Event::max_causes) event.cause_slots[event.cause_count++] = *cause;
  triage.note(cause->channel);
  named_causes_ = true;
  return true;
}

void Alarm::correct_cause(const Cause& cause) {
  Event& event = episodes.state().event;
  for (Cause& named : std::span(event.cause_slots).first(event.cause_count)) {
    if (named.channel != cause.channel) continue;
    const float share = named.share;
    named = cause;
    named.share = share;
  }
}

bool Alarm::follow_disturbance(const Input& in) {
  if (disturbance.length() == 0) return false;
  if (float rarity = 0; const std::optional<Cause> spike = triage.find_spike(rarity))
    return announce(spike, rarity, in);
  if (!disturbance.unusual() || disturbance.length() <= episodes.options().on_delay) return false;

  const bool alarming = in.rarity >= in.threshold;
  const bool rare = in.threshold >= Disturbance::rare_threshold;
  const std::size_t c = evidence_.leading_channel(in.assessment);
  const Symptom symptom = evidence_.leading_feature(c).traits.symptom;
  bool news = false;
  if (!disturbance.announced() && alarming && triage.is_news(c, symptom, in.rarity, in.row, !in.fitted)) {
    if (!episodes.open() && rare) episodes.state().hold = triage.hold_for(c, symptom);
    begin(0, in.row);
    news = true;
  }
  const bool onset = episodes.open() && episodes.length(in.row) <= Triage::onset_samples;
  if (disturbance.announced() && episodes.peaks(in.rarity)) {
    evidence_.name_causes(in.assessment, episodes.state().event);
    named_causes_ = true;
  }
  if (onset && disturbance.announced()) {
    triage.note_evidence();
    triage.note(c);
  } else if (alarming && disturbance.length() > 1 && triage.may_page(in.row)) {
    news = announce(triage.find_worse(true), in.rarity, in);
  }

  // What stays under the threshold however the references adapt has to be learnt, or it would never end.
  if (!alarming && !in.frozen && disturbance.length() > Disturbance::endless_length &&
      disturbance.announced())
    disturbance.state().handling = Handling::acknowledged;
  const Handling handling = disturbance.state().handling;
  // A shift has lasted by the time that it shows. Under the threshold, a disturbance may be a mere echo.
  const bool lasting =
      alarming ? disturbance.length() >= Disturbance::lasting_length || (symptom == Symptom::shift && rare)
               : disturbance.length() >= 4 * Disturbance::lasting_length;
  if (lasting && handling != Handling::pending && !in.held &&
      (!in.frozen || handling == Handling::acknowledged)) {
    if (handling == Handling::announced && !triage.is_known(c)) triage.paged(c) = standing_.healthy_spread(c);
    standing_.hold(c, symptom, reason_for(handling), disturbance.length());
    if (symptom == Symptom::stuck && handling == Handling::announced)
      correct_cause(standing_.sensor_cause(c));
  }
  return news;
}

bool Alarm::follow_standing(const Input& in) {
  bool news = false;
  if (const std::optional<Cause> fault = standing_.check_sensors(in.elapsed)) {
    if (!triage.is_known(fault->channel) || fault->symptom == Symptom::missing) {
      news = announce(fault, 0, in);
    } else {
      correct_cause(*fault);
    }
  }
  // Naming causes is work enough for one sample.
  const bool busy = in.held || named_causes_;
  bool returned = false;
  for (std::size_t c = 0; c < standing_.channels() && standing_.any_held() && !busy; ++c) {
    const std::uint32_t length = standing_.check_reference(c, in.elapsed, in.age);
    returned |= length != 0;
    if (length != 0) triage.note_return(c, length);
  }
  if (in.elapsed != 0) {
    disturbance.age(in.elapsed);
    triage.forget(in.elapsed);
  }
  if (!returned && (in.elapsed == 0 || !in.slow_turn)) return news;
  const bool may_remind = !news && triage.may_remind(in.row);
  return announce(standing_.check_wear(may_remind), 0, in) || news ||
         (may_remind && standing_.any_held() &&
          (announce(triage.find_worse(false), 0, in) || announce(triage.find_overdue(), 0, in)));
}

bool Alarm::follow_routine(const Input& in) {
  if (routine_ == nullptr) return false;
  if (disturbance.answered()) routine_->note_answer();
  if (disturbance.length() != 0 ? !disturbance.answered() : standing_.any_routine())
    routine_->note_recurrence();
  if (!routine_->blocks.full()) return false;
  const std::optional<Routine::Finding> finding =
      routine_->end_block({in.fitted, !in.frozen && !in.held, disturbance.length() != 0, true});
  for (std::size_t c = 0; c < standing_.channels() && standing_.any_held() && !in.held; ++c) {
    if (standing_.references[c].reason == Standing::Reason::fault)
      standing_.revise(c, routine_->opinion(c), in.fitted);
  }
  if (!finding || !(finding->early ? triage.may_remind(in.row) : triage.may_follow_up(in.row))) return false;
  announce(finding->cause, in.threshold + finding->excess, in);
  triage.note_slow_page();
  return true;
}

bool Alarm::stands() const { return standing_.stands() || (routine_ != nullptr && routine_->stands()); }

bool Alarm::needs_every_sample() const {
  return !disturbance.idle() || standing_.needs_every_sample() ||
         (episodes.open() && episodes.needs_every_sample(stands()));
}

}  // namespace tailwatch
