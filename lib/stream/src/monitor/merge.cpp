// Pooling what several monitors have learnt.

#include <algorithm>

#include "monitor/core.hpp"
#include "tailwatch/fast_math.hpp"

namespace tailwatch {
namespace {

void merge_expectations(const Core& from, Core& to, ChannelOrder order) {
  for (std::size_t c = 0; c < order.count; ++c) {
    const float origin = from.front_end.origins()[order[c]];
    if (!to.expectation.baselines.placed(c)) to.front_end.origins()[c] = origin;
    const float part = to.expectation.baselines.merge(c, from.expectation.baselines, order[c],
                                                      origin - to.front_end.origins()[c]);
    to.expectation.relations.merge(c, from.expectation.relations, order, part);
    if (from.standing.references.held(order[c])) {
      // What was learnt of a channel is its former reference.
      const SecondReferences::Channel& held = from.standing.references[order[c]];
      const Baselines& second = from.expectation.baselines;
      Baselines& pooled = to.expectation.baselines;
      if (held.reason == Standing::Reason::fault) {
        pooled.baseline(c) += part * (held.former - second.baseline(order[c]));
        pooled.set_scale(c, pooled[c].scale + part * (held.former_scale - second[order[c]].scale));
      }
    }
    to.standing.wear.merge(c, from.standing.wear, order[c], origin - to.front_end.origins()[c], part);
    to.standing.sensors.merge(c, from.standing.sensors, order[c]);
    to.warm_up.take_as_learnt(c, from.warm_up.count(order[c]));
    to.warm_up.copy_fence(c, from.warm_up, order[c]);
    to.front_end.stand_in(c) = to.expectation.baselines.baseline(c);
  }
}

void merge_margins(const Margins& from, Margins& to, ChannelOrder order) {
  for (std::size_t tail = 0; tail < to.tails(); ++tail) {
    const std::size_t c = to.channel_of(tail);
    if (c >= std::min(order.count, from.channels())) continue;
    const std::size_t source = from.channels() == 1 ? 0 : order[c];
    to.at(tail).merge(from.at(source + (tail == c ? 0 : from.channels())));
  }
}

void merge_stages(const Core& from, Core& to, ChannelOrder order) {
  merge_expectations(from, to, order);
  for (std::size_t i = 0; i < to.features.all().size(); ++i)
    merge_margins(from.features.all()[i]->margins, to.features.all()[i]->margins, order);
  // Twice, since a tail's fit rests on the gates of its channel's other tails.
  to.margin_learner.refresh_all();
  to.margin_learner.refresh_all();
  to.calibration.scores.merge(from.calibration.scores);
  to.reservoir.merge(from.reservoir, static_cast<std::uint32_t>(to.rows()), order);
  Wear::State& wear = to.standing.wear.state();
  const Wear::State& theirs = from.standing.wear.state();
  wear = {std::max(wear.learnt, theirs.learnt), theirs.planned, 0, theirs.fixed, theirs.trusted, 0};
  to.schedule.grow(from.schedule.age());
  to.schedule.state().ready |= from.schedule.state().ready;
  to.calibration.refresh(to.schedule.ready());
  to.hold_learning(false);
  to.restart();
  to.configure();
}

}  // namespace

Status Monitor::merge(const Monitor& other, std::span<const std::uint16_t> order) {
  const std::size_t channels = shape().channels;
  if (core_ == nullptr || this == &other || shape() != other.shape() || model_id() != other.model_id() ||
      (!order.empty() && (order.size() != channels || std::ranges::max(order) >= channels))) {
    return Status::mismatch;
  }
  merge_stages(*other.core_, *core_, {channels, order});
  core_->expectation.baselines.state().age = std::min(core_->schedule.age(), warm_up_samples);
  return Status::ok;
}

void Monitor::find_own_levels() {
  if (core_ == nullptr || model_id() != 0) return;
  core_->expectation.baselines.unplace();
  core_->standing.wear.forget();
  core_->schedule.state().ready = 0;
  core_->schedule.plan(0);
  core_->configure();
}

Status Monitor::extend(const Monitor& narrower) {
  Shape widened = narrower.shape();
  widened.channels = shape().channels;
  if (narrower.core_ == nullptr || core_ == nullptr || core_->schedule.age() != 0 ||
      narrower.model_id() != 0 || widened != shape() || narrower.shape().channels > shape().channels) {
    return Status::mismatch;
  }
  Core& from = *narrower.core_;
  Core& to = *core_;
  to.rows() = from.rows();
  to.alarm.episodes.state() = from.alarm.episodes.state();
  to.alarm.disturbance.state() = from.alarm.disturbance.state();
  to.expectation.baselines.state() = from.expectation.baselines.state();
  for (std::size_t age = 0; age < shape().history; ++age) {
    const std::span<float> row = to.front_end.window.row(age);
    std::fill(std::ranges::copy(from.front_end.window.row(age), row.begin()).out, row.end(), not_a_number);
  }
  merge_stages(from, to, {narrower.shape().channels});
  to.standing.wear.state() = from.standing.wear.state();
  for (std::size_t c = 0; c < narrower.shape().channels; ++c) {
    to.expectation.baselines.copy_channel(c, from.expectation.baselines);
    to.standing.sensors.copy_channel(c, from.standing.sensors);
    to.standing.references[c] = from.standing.references[c];
    to.alarm.triage.paged(c) = from.alarm.triage.paged(c);
  }
  if (to.routine != nullptr) to.routine->extend(*from.routine);
  if (to.front_end.counters != nullptr)
    std::ranges::copy(from.front_end.counters->forms, to.front_end.counters->forms.begin());
  to.configure();
  to.schedule.state().young = 1;
  to.schedule.plan(0);
  return resume();
}

}  // namespace tailwatch
