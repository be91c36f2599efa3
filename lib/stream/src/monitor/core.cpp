#include "monitor/core.hpp"

#include <algorithm>
#include <cmath>

namespace tailwatch {
namespace {

/// The default false-alarm rate is this or once a day, whichever is rarer.
constexpr float default_rate = 1e-4F;
constexpr float seconds_in_day = 86400;
/// A gross value in warm-up is given this much more rarity than an alarm needs.
constexpr float gross_margin = 1;

/// The code of an optional stage; null if the shape lacks it.
const tailwatch_feature* code_of(const Config& config, FeatureId id) {
  return has(config.model.shape.features, id) ? find_code(config.resolver.features, id) : nullptr;
}

Counters* make_counters(const Config& config, Memory& memory) {
  const tailwatch_feature* const code = code_of(config, FeatureId::counters);
  return code != nullptr ? code->make_counters(memory) : nullptr;
}

Routine* make_routine(const Config& config, Memory& memory, const FrontEnd& front_end,
                      const Standing& standing) {
  const tailwatch_feature* const code = code_of(config, FeatureId::routine);
  return code != nullptr ? code->make_routine(memory, front_end, standing) : nullptr;
}

float false_alarm_rate(const Config& config, float period) {
  const Settings& settings = config.settings;
  float rate = period > 0 ? std::min(default_rate, period * (1 / seconds_in_day)) : default_rate;
  if (config.model.false_alarm_rate > 0) rate = config.model.false_alarm_rate;
  if (settings.false_alarm_every > 0 && period > 0) rate = period / settings.false_alarm_every;
  if (settings.false_alarm_rate > 0) rate = settings.false_alarm_rate;
  return rate > 1e-30F ? std::min(rate, 0.5F) : 1e-30F;
}

}  // namespace

Verdict Core::judge(std::uint32_t elapsed, Score* detail) {
  const bool calibrating = learning_ && calibration.samples_bulk(elapsed, schedule.age());
  std::span<const Exceedance> exceedances = features.exceedances();
  Assessment assessment = assess(exceedances, detail != nullptr || attentive_ || calibrating);

  if (recognise_forms(elapsed != 0 || assessment.score > 0)) assessment = assess(exceedances = {}, true);
  const Guarded guarded = guarding_ && (elapsed != 0 || !exceedances.empty()) ? guard(assessment) : Guarded();

  const bool ranked =
      schedule.ready() && !guarded.alive && (assessment.score > calibration.gate() || attentive_);
  float rarity = ranked || (detail != nullptr && schedule.ready()) ? calibration.rarity(assessment.score) : 0;
  if (guarded.gross) rarity = std::max(rarity, calibration.threshold() + gross_margin);
  if (detail != nullptr) {
    detail->rarity = schedule.ready() || guarded.gross ? rarity : not_a_number;
    detail->radius = assessment.log_radius;
    detail->extreme = reservoir.reaches(assessment.log_radius);
  }
  if (!ranked && !guarded.gross) rarity = 0;

  standing.note(exceedances);
  const bool stirred = elapsed != 0 || attentive_ || rarity >= calibration.threshold() ||
                       (routine != nullptr && routine->blocks.full());
  EventKind event = stirred ? raise_alarm(assessment, rarity, elapsed) : EventKind::none;
  learn(exceedances, assessment, elapsed, guarded.withheld);

  const bool may_notify = event == EventKind::none && !alarm.episodes.open();
  if (guarded.alive && may_notify) {
    event = alarm.episodes.notice(EventKind::alive, rows(), guarded.alive);
  } else if (calibrating || (learning_ && !schedule.ready())) {
    if (const EventKind notice = give_notice(may_notify); may_notify) event = notice;
  }
  if (elapsed != 0) schedule.plan(expectation.baselines.least_age(expectation.roles));
  if (stirred) update_phase();
  return {phase_, event};
}

Assessment Core::assess(std::span<const Exceedance> exceedances, bool exact) {
  Assessment assessment = evidence.assess(exceedances, alarm.disturbance.length() != 0);
  // One channel's evidence is its score in any direction, so only the reservoir would ask for its cell.
  const bool angle_matters =
      assessment.total > assessment.strongest && (exact || assessment.score > calibration.gate());
  if (config_.mv_set.empty()) {
    if (angle_matters && config_.model.id == 0 && config_.self_teaching != nullptr)
      config_.self_teaching->score_angle(reservoir, evidence.by_channel(), assessment);
  } else if (angle_matters || reservoir.reaches(assessment.log_radius)) {
    config_.resolver.score_angle(config_.mv_set, evidence.by_channel(), assessment);
  }

  if (config_.scorer != nullptr) {
    const float published = limited(config_.scorer->score(front_end.sample()), 1e6F);
    assessment.score = is_missing(published) ? -1 : published;
  } else if (!(assessment.score > 0)) {
    assessment.score = exact ? -1 / (1 + std::max(0.F, features.nearness())) : -1;
  }
  return assessment;
}

EventKind Core::raise_alarm(const Assessment& assessment, float rarity, std::uint32_t elapsed) {
  if (rarity >= calibration.threshold() && find_own_season(assessment)) rarity = 0;
  const bool disturbed = alarm.disturbance.length() != 0;
  const EventKind kind =
      alarm.step({assessment, rarity, calibration.threshold(), rows(), elapsed, schedule.age(),
                  schedule.is_turn(3), config_.model.id != 0, config_.settings.frozen, held_});
  if (disturbed && alarm.disturbance.length() == 0) features.calm();
  if (alarm.named_causes() && config_.labeller != nullptr)
    alarm.episodes.state().event.label = config_.labeller->label(front_end.sample());
  return kind;
}

EventKind Core::give_notice(bool may_notify) {
  // A few samples after `find_own_levels` are enough to place the baselines.
  constexpr std::uint32_t placed_age = 16;
  if (!schedule.ready()) {
    if (schedule.age() < Monitor::warm_up_samples || expectation.baselines.state().age < placed_age)
      return EventKind::none;
    schedule.state().ready = 1;
    calibration.refresh(true);
    return may_notify ? alarm.episodes.notice(EventKind::ready, rows()) : EventKind::none;
  }
  if (!may_notify || !alarm.disturbance.idle()) return EventKind::none;
  if (Cause cause{.share = 1}; expectation.baselines.find_drift(expectation.roles, cause)) {
    cause.origin = front_end.origins()[cause.channel];
    return alarm.episodes.notice(EventKind::drift, rows(), cause);
  }
  // The reservoir changes slowly.
  if (schedule.is_turn(2) && reservoir.expire(static_cast<std::uint32_t>(rows())))
    return alarm.episodes.notice(EventKind::stale, rows());
  return EventKind::none;
}

void Core::update_phase() {
  phase_ = alarm.episodes.open() ? Phase::alarm : schedule.ready() ? Phase::normal : Phase::warming_up;
  attentive_ = calibration.needs_every_score() || alarm.needs_every_sample();
}

float Core::departure(std::size_t channel) const {
  const float departure =
      std::max(standing.departure(channel), routine != nullptr && routine->stands(channel) ? 1.F : 0.F);
  // A frozen monitor takes no second reference, so a lasting change shows only in its levels.
  if (alarm.disturbance.length() < Disturbance::lasting_length || !(evidence.by_channel()[channel] > 0))
    return departure;
  const float level = features.signals().levels[channel];
  return std::max(
      {departure, 1.F, std::abs(expand(level)) / expand(level_gate(features.signals(), channel, level))});
}

Core::Core(const Config& config, Memory memory)
    : front_end(memory, make_counters(config, memory)),
      expectation(memory),
      features(memory, config.resolver.features, config.model[Part::modes], front_end, expectation),
      evidence(memory, features),
      reservoir(memory),
      calibration(memory),
      warm_up(memory),
      standing(memory, features, front_end, expectation, warm_up),
      routine(make_routine(config, memory, front_end, standing)),
      alarm(memory, features.signals(), evidence, warm_up, standing, routine),
      schedule(memory),
      margin_learner(memory, features, expectation.roles),
      config_(config) {}

void Core::reset() {
  for (std::size_t c = 0; c < config_.model.shape.channels; ++c) margin_learner.clear(c);
  calibration.scores.clear();
  alarm.episodes.notice(EventKind::none, 0);
  schedule.plan(0);
}

float Core::sample_period() const {
  return config_.settings.sample_period > 0 ? config_.settings.sample_period : config_.model.sample_period;
}

void Core::configure_routine() {
  if (routine != nullptr)
    routine->configure(sample_period(), false_alarm_rate(config_, sample_period()),
                       alarm.episodes.options().on_delay != 0);
}

void Core::configure() {
  calibration.set_rate(false_alarm_rate(config_, sample_period()), config_.scorer != nullptr,
                       schedule.ready());
  alarm.episodes.configure(config_.settings, sample_period());
  configure_routine();
  for (std::size_t c = 0; c < config_.model.shape.channels; ++c) standing.assign_role(c);
  guarding_ = true;
  hold_learning(held_);
  update_phase();
}

void Core::acknowledge() {
  alarm.episodes.acknowledge();
  update_phase();
}

void Core::restart() {
  front_end.skip();
  features.restart();
}

void Core::skip() {
  restart();
  lose_time();
  if (routine != nullptr) routine->skip();
}

void Core::lose_time() const {
  if (front_end.counters != nullptr) front_end.counters->skip();
  if (routine != nullptr) routine->lose_time();
}

void Core::set_time(std::uint32_t local_time) {
  if (routine != nullptr) routine->set_time(local_time);
  if (front_end.counters != nullptr) front_end.counters->set_time(local_time, rows(), sample_period());
}

void Core::hold_learning(bool held) {
  held_ = held;
  learning_ = !held && !config_.settings.frozen;
}

}  // namespace tailwatch
