#include "monitor/core.hpp"

#include <algorithm>
#include <cmath>

namespace tailwatch {
namespace {

/// The default false-alarm rate is this or once a day, whichever is rarer.
constexpr float default_rate = 1e-4F;
constexpr float seconds_in_day = 86400;
/// A channel is ranked once it has given this many values.
constexpr std::uint32_t young_channel = 128;
/// With no model, relations begin to learn at this age. From `steady_age` on they and the scales hardly move,
/// and learn from one sample in `steady_interval`.
constexpr std::uint32_t first_relation_age = 16;
constexpr std::uint32_t steady_age = 65536;
constexpr std::uint32_t steady_interval = 256;
/// The former normal is back when no level or residual is this many gates from it, and it fits this much
/// better than the new one.
constexpr float return_within = 2;
constexpr float return_ratio = 0.7F;

float false_alarm_rate(const Config& config) {
  const Settings& settings = config.settings;
  const float period = settings.sample_period > 0 ? settings.sample_period : config.model.sample_period;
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

  const bool unusual = schedule.ready() && (assessment.score > calibration.gate() || !episodes.idle());
  float rarity = unusual || detail != nullptr ? calibration.rarity(assessment.score) : 0;
  if (unusual && rarity >= calibration.threshold() && return_to_former()) {
    exceedances = {};
    assessment = {.score = -1};
    rarity = 0;
  }
  EventKind event = unusual ? track_episode(assessment, rarity) : EventKind::none;
  if (detail != nullptr) {
    detail->rarity = rarity;
    detail->radius = assessment.log_radius;
    detail->extreme = reservoir.reaches(assessment.log_radius);
  }

  if (learning_) {
    learn(exceedances, assessment, elapsed);
  } else {
    expectation.baselines.discard();
  }
  if ((calibrating || (learning_ && !schedule.ready())) && event == EventKind::none && episodes.idle())
    event = give_notice();
  if (elapsed != 0) schedule.plan(expectation.baselines.state().age);
  if (elapsed != 0 || unusual) update_phase();
  return {phase_, event};
}

Assessment Core::assess(std::span<const Exceedance> exceedances, bool exact) {
  Assessment assessment = evidence.assess(exceedances, episodes.state().disturbed != 0);
  // One channel's evidence is its score in any direction, so only the reservoir would ask for its cell.
  const bool angle_matters =
      (assessment.total > assessment.strongest && (exact || assessment.score > calibration.gate())) ||
      reservoir.reaches(assessment.log_radius);
  if (angle_matters && !config_.mv_set.empty())
    config_.resolver.score_angle(config_.mv_set, evidence.by_channel(), assessment);

  if (config_.scorer != nullptr) {
    const float published = limited(config_.scorer->score(front_end.sample()), 1e6F);
    assessment.score = is_missing(published) ? -1 : published;
  } else if (!(assessment.score > 0)) {
    assessment.score = exact ? -1 / (1 + std::max(0.F, features.nearness())) : -1;
  }
  return assessment;
}

EventKind Core::track_episode(const Assessment& assessment, float rarity) {
  const EventKind kind = episodes.step(rarity, calibration.threshold(), config_.settings, rows());
  if (kind == EventKind::close) features.calm();
  if (episodes.peaks(rarity)) {
    Event& event = episodes.state().event;
    evidence.name_causes(assessment, event);
    if (config_.labeller != nullptr) event.label = config_.labeller->label(front_end.sample());
  }
  if (learning_ && episodes.accepts(calibration.threshold(), config_.settings)) {
    expectation.baselines.accept(front_end.values());
    restart();
    schedule.plan(0);
  }
  return kind;
}

bool Core::return_to_former() {
  if (expectation.baselines.state().has_former == 0 || !learning_) return false;
  const Signals& signals = features.signals();
  const std::size_t channels = config_.model.shape.channels;
  const auto worst = [&](const float* levels) {
    const bool related = expectation.relations.kept();
    if (related) simd::run([&](auto unit) { expectation.relations.subtract_predictions(unit, levels); });
    float most = 0;
    for (std::size_t c = 0; c < channels; ++c) {
      const float gate = std::max(signals.level_gates[c], signals.level_gates[channels + c]);
      most = std::max(most, std::abs(levels[c]) * front_end.present()[c] / (gate + 0.1F));
      if (related)
        most = std::max(
            most, std::abs(signals.residuals[c]) * signals.usable[c] / (signals.residual_gates[c] + 0.02F));
    }
    return most;
  };
  expectation.baselines.former_levels(front_end.values(), evidence.spare());
  const float then = worst(evidence.spare());
  const float now = worst(signals.levels);
  if (!(then < return_within && then < return_ratio * now)) return false;
  expectation.baselines.return_to_former(schedule.age());
  restart();
  return true;
}

void Core::learn(std::span<const Exceedance> exceedances, const Assessment& assessment,
                 std::uint32_t elapsed) {
  const bool settling = episodes.settling();
  const Lesson lesson{.row = static_cast<std::uint32_t>(rows()),
                      .elapsed = elapsed,
                      .disturbed = episodes.state().disturbed,
                      .safe = episodes.safe_to_learn(),
                      .settling = settling,
                      .delayed = !settling && schedule.ready() && assessment.score > 0};
  if (reservoir.reaches(assessment.log_radius) && lesson.disturbed <= 1)
    reservoir.offer(lesson.row, assessment, evidence.by_channel());

  const bool lingering =
      lesson.safe && lesson.delayed && calibration.lingers(assessment.score, lesson.row, schedule.age());
  if (!lesson.safe || lingering) {
    margin_learner.discard();
    calibration.discard();
  }
  margin_learner.learn(lingering ? exceedances.first(0) : exceedances, lesson, schedule);
  if (!lingering) calibration.learn(assessment.score, lesson, schedule);
  learn_expectation(lesson);
}

void Core::learn_expectation(const Lesson& lesson) {
  const bool healthy = lesson.safe || lesson.settling;
  const bool following = healthy || episodes.state().accepted != 0;
  if (!following) expectation.baselines.discard();
  if (lesson.elapsed == 0) return;

  if (healthy && config_.model[Part::start].empty() &&
      (schedule.young() || lesson.settling || schedule.age() < steady_age ||
       lesson.row % steady_interval < lesson.elapsed)) {
    expectation.baselines.learn(front_end, schedule.age(), schedule.ready());
    if (expectation.relations.kept() && schedule.age() >= first_relation_age)
      expectation.relations.learn(features.signals().levels, front_end.present(), schedule.age());
    schedule.state().young = 0;
    for (std::size_t c = 0; c < config_.model.shape.channels; ++c) {
      if (front_end.missing(c) == 0 && features.level().margins.at(c).count() < young_channel)
        schedule.state().young = 1;
    }
  }
  if (healthy) schedule.grow(lesson.elapsed);
  if (following) follow_baselines(lesson.elapsed);
  episodes.age(lesson.elapsed);
}

void Core::follow_baselines(std::uint32_t elapsed) {
  features.follow(expectation.baselines.follow(elapsed, schedule.age()));
}

EventKind Core::give_notice() {
  // A few samples after `find_own_levels` are enough to place the baselines.
  constexpr std::uint32_t placed_age = 16;
  if (!schedule.ready()) {
    if (schedule.age() < Monitor::warm_up_samples || expectation.baselines.state().age < placed_age)
      return EventKind::none;
    schedule.state().ready = 1;
    calibration.refresh(true);
    return episodes.notice(EventKind::ready, rows()).kind;
  }
  if (Cause cause{.share = 1}; expectation.baselines.find_drift(cause)) {
    cause.origin = front_end.origins()[cause.channel];
    Event& event = episodes.notice(EventKind::drift, rows());
    event.cause_slots[event.cause_count++] = cause;
    return EventKind::drift;
  }
  // The reservoir changes slowly.
  if (schedule.is_turn(2) && reservoir.expire(static_cast<std::uint32_t>(rows())))
    return episodes.notice(EventKind::stale, rows()).kind;
  return EventKind::none;
}

void Core::update_phase() {
  phase_ = !schedule.ready() ? Phase::warming_up : episodes.open() ? Phase::alarm : Phase::normal;
  attentive_ = calibration.needs_every_score() || !episodes.idle();
}

Core::Core(const Config& config, Memory memory)
    : front_end(memory),
      expectation(memory, front_end),
      features(memory, config.resolver.features, config.model[Part::modes], front_end, expectation),
      evidence(memory, features),
      reservoir(memory),
      calibration(memory),
      episodes(memory),
      schedule(memory),
      margin_learner(memory, features),
      config_(config) {}

void Core::reset() {
  margin_learner.clear_all();
  calibration.scores.clear();
  episodes.notice(EventKind::none, 0);
  schedule.plan(0);
}

void Core::configure() {
  calibration.set_rate(false_alarm_rate(config_), config_.scorer != nullptr, schedule.ready());
  hold_learning(held_);
  update_phase();
}

void Core::restart() {
  front_end.skip();
  features.restart();
}

void Core::hold_learning(bool held) {
  held_ = held;
  learning_ = !held && !config_.settings.frozen;
}

}  // namespace tailwatch
