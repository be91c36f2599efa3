// What a monitor learns from a sample that it has judged.

#include <algorithm>

#include "monitor/core.hpp"

namespace tailwatch {
namespace {

/// A young channel that reports seldom is waited for this long.
constexpr std::uint32_t longest_wait = 1024;
/// With no model, relations and scales hardly move from this age on, and learn from one sample in
/// `steady_interval`.
constexpr std::uint32_t steady_age = 65536;
constexpr std::uint32_t steady_interval = 256;
/// With no model, wear is measured from the first two weeks, and from at least this many samples. Less would
/// take a daily or a weekly cycle for wear.
constexpr float reference_seconds = 14 * 86400;
constexpr std::uint32_t fewest_reference_samples = 1024;
/// A level this many octaves past its gate is an error code and no tail's own. It is not learnt however often
/// it comes, since a few would hide every real fault.
constexpr float gross_octaves = 6;

}  // namespace

bool Core::is_gross(std::span<const Exceedance> exceedances) const {
  const float* const gates = features.signals().level_gates;
  return std::ranges::any_of(exceedances, [&](const Exceedance& one) {
    return one.feature == 0 && gates[one.tail] > 0 && one.value > gates[one.tail] + gross_octaves;
  });
}

void Core::learn(std::span<const Exceedance> exceedances, const Assessment& assessment, std::uint32_t elapsed,
                 bool withheld) {
  const Disturbance& disturbance = alarm.disturbance;
  const bool gross =
      withheld || (disturbance.length() != 0 && disturbance.state().severe != 0 && is_gross(exceedances));
  const bool safe = !gross && disturbance.safe_to_learn();
  const bool settling = !gross && disturbance.settling();
  const Lesson lesson{.row = static_cast<std::uint32_t>(rows()),
                      .elapsed = elapsed,
                      .disturbed = disturbance.length(),
                      .safe = safe,
                      .settling = settling,
                      .delayed = !settling && schedule.ready() && assessment.score > 0};
  const bool healthy = safe || settling;
  if (!healthy) expectation.baselines.discard(expectation.roles);

  if (learning_) {
    if (reservoir.reaches(assessment.log_radius) && lesson.disturbed <= 1)
      reservoir.offer(lesson.row, assessment, evidence.by_channel());
    const bool lingering =
        safe && lesson.delayed && calibration.lingers(assessment.score, lesson.row, schedule.age());
    if (!healthy || lingering) margin_learner.discard();
    // A slow channel's false alarms are long ones, and the rate would creep up if none of them counted.
    if ((!healthy && disturbance.state().severe != 0) || lingering) calibration.discard();
    margin_learner.learn(lingering ? exceedances.first(0) : exceedances, lesson, schedule);
    if (!lingering) calibration.learn(assessment.score, lesson, schedule);
    if (healthy && elapsed != 0) learn_channels(lesson);
  }
  if (elapsed != 0) tick(elapsed, healthy && learning_);
}

void Core::learn_channels(const Lesson& lesson) {
  const bool own = config_.model[Part::start].empty();
  const bool due = schedule.young() || lesson.settling || (own && schedule.age() < steady_age) ||
                   lesson.row % steady_interval < lesson.elapsed;
  const std::uint32_t age = schedule.age();
  schedule.grow(lesson.elapsed);
  if (!due && !guarding_) return;

  if (own && due && expectation.relations.kept() && config_.self_teaching != nullptr)
    (expectation.relations.*config_.self_teaching->learn_relations)(features.signals().levels, age);
  schedule.state().young = 0;
  for (std::size_t c = 0; c < config_.model.shape.channels; ++c) {
    if (expectation.roles[c] == Roles::alone || standing.sensors.fault(c) != SensorFaults::Fault::none)
      continue;
    // An overload would take every digit of the origin.
    const bool present =
        front_end.missing(c) == 0 && magnitude_bits(front_end.values()[c]) < magnitude_bits(largest_value);
    const bool young = warm_up.count(c) < WarmUp::ready_count || margin_learner.is_young(c);
    if (young && (present || (warm_up.count(c) != 0 && front_end.missing(c) < longest_wait)))
      schedule.state().young = 1;
    if (!present) continue;
    if (own ? !due : warm_up.count(c) >= WarmUp::mature_count) continue;
    const SecondReferences::Channel& second = standing.references[c];
    if (second.return_sum > 0) continue;
    // The origin stays where a fault has to come back to.
    const float move = expectation.baselines.learn(c, front_end, age, schedule.ready());
    if (move != 0 && second.reason != Standing::Reason::fault) move_origin(c, move);
    warm_up.grow(c, warm_up.count(c) < WarmUp::ready_count ? 1 : lesson.elapsed);
    standing.assign_role(c);
  }
}

void Core::tick(std::uint32_t elapsed, bool healthy) {
  standing.measure_wear(elapsed, healthy);
  if (const Wear::State& wear = standing.wear.state();
      wear.fixed == 0 && wear.learnt >= fewest_reference_samples &&
      static_cast<float>(wear.learnt) * sample_period() >= reference_seconds) {
    // Wear has not learnt the modes of a machine that were taken for faults at first.
    for (std::size_t c = 0; routine != nullptr && c < config_.model.shape.channels; ++c)
      standing.wear.widen(c, routine->opinion(c).slow_range);
    standing.wear.fix(false);
  }
  if (healthy && !schedule.young() && !config_.model.shape.is_unordered()) standing.check_quiet(elapsed);
  follow_baselines(elapsed, learning_);
  expectation.roles.renew();
}

void Core::follow_baselines(std::uint32_t elapsed, bool free) {
  if (!free) expectation.baselines.discard(expectation.roles);
  float* const moves = expectation.baselines.plan_moves(elapsed, schedule.age());
  standing.correct_moves(moves);
  expectation.baselines.move();
  features.follow(moves);
}

}  // namespace tailwatch
