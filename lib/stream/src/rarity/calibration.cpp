#include "rarity/calibration.hpp"

#include <algorithm>

#include "tailwatch/fast_math.hpp"

namespace tailwatch {
namespace {

/// The scores remembered hold about this many false alarms, and this many samples more.
constexpr float remembered_alarms = 24;
constexpr float shortest_horizon = 4096;
/// Their tail is extrapolated past this many of the largest, so that a few faults among them do no harm.
constexpr std::uint32_t trusted_scores = 14;
/// Features overlap, so a bit of rarity takes at least this much score.
constexpr float least_score_per_bit = 2;
/// One score in this many is past the gate, and at least as many as this.
constexpr std::uint32_t gate_one_in = 64;
/// Scores under the gate are sampled at least this often.
constexpr std::uint32_t longest_bulk_interval = 96;
/// With no model, the age at which the margins are good enough for the calibration to begin.
constexpr std::uint32_t first_calibration_age = 112;
/// From this age on, the scores are too many for a few more to move the gate.
constexpr std::uint32_t steady_gate_age = 8192;
/// More high scores than this, each within `streak_rows` of the last, are not learnt unless they go on and
/// on.
constexpr std::uint32_t longest_streak = 28;
constexpr std::uint32_t streak_rows = 4;
/// Only the first few samples of a disturbance are counted, so that a long one does not fill the tail.
constexpr std::uint32_t counted_length = 6;
/// A tick counts at most this many of the scores that wait: several times what a healthy stream brings.
constexpr int scores_per_tick = 3;

}  // namespace

Calibration::Calibration(Memory& memory)
    : scores(memory.section(Section::calibration).take<std::byte>() + sizeof(State),
             calibration_knots(memory.shape)),
      state_(memory.section(Section::calibration).take<State>()),
      queue_(memory, Section::score_queue) {}

bool Calibration::valid(Table section, const Shape& shape) {
  return TableReader(section).value<State>().owed < 256 &&
         TailView(&section[sizeof(State)], calibration_knots(shape)).valid();
}

void Calibration::set_rate(float false_alarm_rate, bool published, bool ready) {
  rate_ = false_alarm_rate;
  published_ = published;
  threshold_ = -log10_of_2 * fast_log2(rate_);
  horizon_ = static_cast<std::uint32_t>(
      std::min(remembered_alarms / rate_ + shortest_horizon, float{TailView::max_horizon}));
  // The gate is part of the state, so that a monitor that is resumed goes on exactly as it would have.
  if (state_->gated_rate != rate_) refresh(ready);
}

void Calibration::refresh(bool ready) {
  State& state = *state_;
  const std::uint32_t count = scores.count();
  const std::uint32_t alarming = static_cast<std::uint32_t>(2 * rate_ * static_cast<float>(count)) + 1;
  state.gated_rate = rate_;
  state.gate = scores.quantile(std::max({count / gate_one_in, gate_one_in, alarming}));
  state.exact = state.gate < 0 && (!ready || scores.quantile(alarming) < 0) ? 1 : 0;
  if (!needs_every_score()) state.gate = std::max(state.gate, 0.F);
  state.fit = count > 4 * trusted_scores ? scores.fit(trusted_scores, least_score_per_bit)
                                         : TailFit{.threshold = infinity, .log_rank = 0, .slope = 0};
}

float Calibration::rarity(float score) const {
  const TailFit& fit = state_->fit;
  return log10_of_2 * (score > fit.threshold ? fit.at(score) : scores.log_rank(score));
}

bool Calibration::samples_bulk(std::uint32_t elapsed, std::uint32_t age) const {
  const std::uint32_t interval = age >= Schedule::grown_age ? longest_bulk_interval : age / 128;
  return elapsed != 0 && state_->owed + elapsed >= interval;
}

bool Calibration::lingers(float score, std::uint32_t row, std::uint32_t age) {
  State& state = *state_;
  if (!(score > state.gate)) return false;
  if (static_cast<std::uint16_t>(row - state.streak_row) > streak_rows) state.streak = 0;
  state.streak_row = static_cast<std::uint16_t>(row);
  if (state.streak == UINT8_MAX) return false;
  return ++state.streak > longest_streak && age >= steady_gate_age;
}

void Calibration::count(float score, std::uint32_t weight) {
  if (magnitude_bits(score) <= magnitude_bits(largest_value)) scores.add(score, weight);
}

void Calibration::delay(float score, std::uint32_t row) {
  if (queue_.full()) count(queue_.pop().value, 1);
  queue_.push(0, row, score);
}

void Calibration::learn(float score, const Lesson& lesson, const Schedule& schedule) {
  State& state = *state_;
  for (int left = scores_per_tick;
       left != 0 && lesson.elapsed != 0 && lesson.disturbed == 0 && queue_.due(lesson.row); --left)
    count(queue_.pop().value, 1);
  // A published score has no margins that could settle, so it has to learn a change itself.
  if (!(lesson.safe || (lesson.settling && published_)) || schedule.age() < first_calibration_age) return;

  const bool bulk = samples_bulk(lesson.elapsed, schedule.age());
  state.owed += lesson.elapsed;
  if (score <= state.gate) {
    if (bulk) count(score, state.owed);
  } else if (!lesson.delayed) {
    count(score, 1);
  } else if (lesson.disturbed <= counted_length) {
    delay(score, lesson.row);
  }
  if (!bulk) return;
  state.owed = 0;
  if (++state.bulk_samples % 4 != 0 && schedule.age() >= steady_gate_age) return;
  scores.forget(horizon_);
  refresh(schedule.ready());
}

}  // namespace tailwatch
