#include "learning/margin_learner.hpp"

#include <algorithm>

namespace tailwatch {
namespace {

/// A feature is ranked against about this many of its latest values.
constexpr std::uint32_t margin_horizon = 32768;
/// A tail ranks nothing until it has this many values, and always counts its largest few one by one.
constexpr std::uint32_t fewest_values = 48;
constexpr std::uint32_t fewest_past_gate = 16;
/// Tails are extrapolated from no nearer than one value in this many.
constexpr std::uint32_t anchor_one_in = 256;
/// A channel's bulk is sampled at least once in this many samples.
constexpr std::uint32_t longest_round = 384;
/// A sample may move one knot, and one more for this many channels. A later value makes up for a move
/// refused, but a sketch of fewer than `young_sketch` values has none to spare.
constexpr std::uint32_t channels_per_move = 4;
constexpr std::uint32_t young_sketch = 256;
/// Values that a sample may count, beside one or two for each channel.
constexpr std::uint32_t spare_counts = 8;
/// A change that has to be learnt counts this many times over, so that it is learnt soon.
constexpr std::uint32_t settling_weight = 8;
/// A queued value's key is its feature's id and then its tail.
constexpr unsigned tail_bits = 9;
static_assert(2 * max_channels <= 1U << tail_bits);

std::size_t take_turn(std::uint16_t& next, std::size_t of) {
  const std::size_t turn = next < of ? next : 0;
  next = static_cast<std::uint16_t>(turn + 1);
  return turn;
}

}  // namespace

MarginLearner::MarginLearner(Memory& memory, FeatureBank& features, const Roles& roles)
    : features_(features),
      roles_(roles),
      turns_(memory.section(Section::margin_turns).take<Turns>()),
      queue_(memory, Section::margin_queue),
      channels_(memory.shape.channels),
      tails_(static_cast<std::uint16_t>(tail_count(memory.shape))) {}

void MarginLearner::learn(std::span<const Exceedance> exceedances, const Lesson& lesson,
                          const Schedule& schedule) {
  const bool grown = schedule.age() >= Schedule::grown_age && !schedule.young() && !lesson.settling;
  // A grown sketch has its knots about where they belong.
  moves_ = static_cast<std::uint16_t>(grown && !schedule.is_turn(1) ? 0 : 1 + channels_ / channels_per_move);
  const bool learning = lesson.safe || lesson.settling;

  // When nearly every feature is extreme, a part of them will do, and a smaller one on a tick.
  const std::size_t most =
      schedule.young() ? tails_ : spare_counts + channels_ * (lesson.elapsed == 0 ? 2U : 1U);
  const std::size_t stride = exceedances.size() <= most ? 1 : (exceedances.size() + most - 1) / most;
  for (std::size_t i = stride == 1 ? 0 : lesson.row % stride; learning && i < exceedances.size();
       i += stride) {
    const auto [place, channel, tail, value] = exceedances[i];
    if (!learns(features_[place], channel)) continue;
    if (lesson.delayed) {
      delay(features_[place].id, tail, lesson.row, value);
    } else {
      count(features_[place], tail, value, lesson.settling ? settling_weight : 1);
    }
  }
  if (lesson.elapsed == 0) return;
  for (std::size_t left = spare_counts + 2U * channels_;
       left != 0 && lesson.disturbed == 0 && queue_.due(lesson.row); --left) {
    count_oldest();
  }
  if (learning) take_turns(lesson, schedule, grown);
}

void MarginLearner::take_turns(const Lesson& lesson, const Schedule& schedule, bool grown) {
  const std::uint32_t round = std::max(schedule.young() ? lesson.elapsed : 4 * lesson.elapsed,
                                       std::min(schedule.age() / (grown ? 16 : 128), longest_round));
  std::uint32_t& credit = turns_->credit;
  credit = std::min(credit, round) + lesson.elapsed * channels_;
  if (grown && credit < round) return;
  for (; credit >= round; credit -= round) count_bulk(take_turn(turns_->next_channel, channels_), round);

  const std::size_t ticks_for_all = grown ? 64 : schedule.young() ? 8 : lesson.settling ? 16 : 32;
  for (std::size_t i = 0; i <= tails_ / ticks_for_all; ++i) refresh(take_turn(turns_->next_tail, tails_));
}

void MarginLearner::count(const Feature& feature, std::size_t tail, float value, std::uint32_t weight) {
  // Not a NaN, nor the wreck of a damaged state.
  if (magnitude_bits(value) > magnitude_bits(largest_value)) return;
  Tail sketch = feature.margins.at(tail);
  if (sketch.add(value, weight, moves_ > 0 || sketch.count() < young_sketch) && moves_ > 0) --moves_;
}

void MarginLearner::delay(FeatureId feature, std::size_t tail, std::uint32_t row, float value) {
  if (queue_.full()) count_oldest();
  queue_.push(static_cast<std::uint16_t>(static_cast<std::size_t>(feature) << tail_bits | tail), row, value);
}

void MarginLearner::count_oldest() {
  const Delayed oldest = queue_.pop();
  const Feature* const feature = features_.find(static_cast<FeatureId>(oldest.key >> tail_bits));
  const std::size_t tail = oldest.key % (1U << tail_bits);
  if (feature != nullptr && tail < feature->margins.tails()) count(*feature, tail, oldest.value, 1);
}

void MarginLearner::count_bulk(std::size_t channel, std::uint32_t weight) {
  for (const Feature* feature : features_.all()) {
    const Margins& margins = feature->margins;
    if (channel >= margins.channels() || !feature->has_size(channel) || !learns(*feature, channel)) continue;
    for (std::size_t tail = channel; tail < margins.tails(); tail += margins.channels()) {
      const float value = margins.value_in(tail, feature->traits.sizes);
      if (!is_above(value, margins.gates()[tail])) count(*feature, tail, value, weight);
    }
  }
}

void MarginLearner::refresh(std::size_t turn) {
  std::size_t place = 0;
  for (; turn >= features_.all()[place]->margins.tails(); ++place)
    turn -= features_.all()[place]->margins.tails();
  Feature& feature = *features_.all()[place];
  Margins& margins = feature.margins;
  if (margins.at(turn).count() < fewest_values) return;
  const std::uint32_t passed =
      margins.refresh(turn, {margin_horizon, 1U << feature.traits.floor_bits, fewest_past_gate});
  margins.refit(turn, passed, anchor_one_in, feature.prior(margins.channel_of(turn)));
}

void MarginLearner::learn_whole(std::span<const Exceedance> exceedances, std::uint32_t bulk_weight) {
  moves_ = tails_;
  for (const auto [place, channel, tail, value] : exceedances) count(features_[place], tail, value, 1);
  for (std::size_t c = 0; c < channels_ && bulk_weight != 0; ++c) count_bulk(c, bulk_weight);
}

bool MarginLearner::is_young(std::size_t channel) const {
  constexpr std::uint32_t young_tail = 128;
  return std::ranges::any_of(features_.all(), [&](const Feature* feature) {
    return !feature->traits.whole_sample && feature->has_size(channel) &&
           feature->margins.at(channel).count() < young_tail;
  });
}

void MarginLearner::refresh_all() {
  for (std::size_t turn = 0; turn < tails_; ++turn) refresh(turn);
}

void MarginLearner::clear(std::size_t channel) {
  for (Feature* feature : features_.all()) {
    Margins& margins = feature->margins;
    if (channel >= margins.channels()) continue;
    for (std::size_t tail = channel; tail < margins.tails(); tail += margins.channels()) margins.clear(tail);
  }
  discard();
}

}  // namespace tailwatch
