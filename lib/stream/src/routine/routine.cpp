#include "routine/routine.hpp"

#include <algorithm>
#include <cmath>
#include <new>
#include <tuple>
#include <utility>

#include "features/measure.hpp"
#include "routine/explain.hpp"

constinit const tailwatch_feature tailwatch_routine_feature{.id = tailwatch::FeatureId::routine,
                                                            .make_routine = tailwatch::Routine::make};

namespace tailwatch {
namespace {

/// Squares of values up to this stay finite.
constexpr float largest_mean = 1e15F;
/// Until this many blocks were seen, their length follows the sample period exactly.
constexpr std::uint32_t first_blocks = 16;

}  // namespace

Routine::Routine(Arena state, Memory& memory, const FrontEnd& front_end, const Standing& standing)
    : blocks(state, memory.shape.channels),
      state_(*state.take<State>()),
      channels_(state.take<ChannelRoutine>(memory.shape.channels), memory.shape.channels),
      contexts_(state, memory.scratch, channels_, blocks.baselines),
      front_end_(front_end),
      standing_(standing) {
  static_assert(sizeof(Blocks::State) + sizeof(State) + sizeof(LocalClock::State) + sizeof(ChannelRoutine) +
                    sizeof(Contexts::Channel) + 6 * sizeof(float) ==
                stage_size(Section::routine, Shape{1}));
}

Routine* Routine::make(Memory& memory, const FrontEnd& front_end, const Standing& standing) {
  static_assert(sizeof(Routine) <= routine_object_size);
  return new (memory.scratch.take_aligned(routine_object_size))
      Routine(memory.section(Section::routine), memory, front_end, standing);
}

void Routine::configure(float period, float false_alarm_rate, bool delayed) {
  const std::uint32_t wanted = Pace::block_length(period);
  const std::uint32_t length = blocks.state.length;
  const bool unfit =
      state_.now < first_blocks ? wanted != length : wanted / 2 > length || length / 2 > wanted;
  // A state may be taken up before its period is known again.
  if (length == 0 || (period > 0 && unfit)) {
    state_ = {};
    blocks.state.length = wanted;
    for (std::size_t c = 0; c < channels_.size(); ++c) forget(c);
  }
  period_ = period;
  pace_ = Pace::of(period, blocks.state.length, false_alarm_rate, delayed);
}

ChannelRoutine::Status Routine::status_of(std::size_t c) const {
  using enum ChannelRoutine::Status;
  if (standing_.is_accepted(c)) return accepted;
  if (standing_.is_wearing(c)) return worn;
  return standing_.is_at_fault(c) ? at_fault : healthy;
}

void Routine::take_levels(const Circumstances& in) {
  const std::uint32_t samples = std::exchange(blocks.state.samples, 0);
  const float part = weight_in_mean(samples, UINT32_MAX);
  const bool broken = std::exchange(state_.broken, 0) != 0;
  const bool after_break = std::exchange(state_.was_broken, broken ? 1 : 0) != 0;
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    ChannelRoutine& channel = channels_[c];
    const ChannelRoutine::Status status = status_of(c);
    if (channel.is_outdated_by(status)) forget_channel(c);
    float level = std::exchange(blocks.sums[c], 0.F) * part;
    if (channel.features.age() == 0) {
      blocks.baselines[c] = front_end_.values()[c];
      level = 0;
    }
    const bool present = !broken && front_end_.missing(c) < samples && standing_.is_ranked(c) &&
                         std::abs(level) < largest_mean && blocks.changes[c] < largest_mean;
    // A change across a gap says nothing.
    blocks.changes[c] = channel.present() ? blocks.changes[c] * part : -1;
    channel.begin(present, status, in);
    if (present && after_break && standing_.wear.wanders(c)) channel.arrive(level);
    contexts_.set_level(c, level, broken, in);
  }
}

std::optional<Routine::Finding> Routine::end_block(const Input& input) {
  const std::uint32_t now = ++state_.now;
  const Circumstances in{pace_, now, state_.threshold.at(now, pace_, input.fitted), input.fitted,
                         input.learning, state_.answered != 0,
                         // Blocks of one sample have peaks enough to judge that for themselves.
                         state_.recurring != 0 && !pace_.single_samples};
  state_.answered = state_.recurring = 0;
  contexts_.advance(period_ * static_cast<float>(blocks.state.samples), in);
  take_levels(in);
  contexts_.regress(in);

  ChannelRoutine::Lead lead;
  std::size_t leader = 0;
  Block leading;
  state_.standing = 0;
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    ChannelRoutine& channel = channels_[c];
    const float activity = std::exchange(blocks.changes[c], 0.F);
    if (channel.present()) {
      const bool learning = channel.learns(in);
      Block block = contexts_.compare(c, standing_.resolution(c), learning, in);
      block.activity = activity;
      block.may_wander = standing_.wear[c].anchoring == Anchoring::wandering;
      const ChannelRoutine::Lead own = channel.judge(block, now + static_cast<std::uint32_t>(c), in);
      if (own.score > lead.score) std::tie(lead, leader, leading) = std::tie(own, c, block);
      if (learning) {
        const float move = channel.learn(block, pace_);
        blocks.baselines[c] += move;
        // In another season, the whole day has moved with the baseline.
        if (!channel.arriving()) contexts_.follow_baseline(c, move, block, pace_);
      }
    }
    // Or it would no longer agree with the others when it is back.
    if (in.learning && !(channel.present() && channel.learns(in)))
      blocks.baselines[c] +=
          contexts_.predicted_level(c) * weight_in_mean(channel.features.age(), pace_.usual_memory());
    if (in.learning && !input.disturbed && !standing_.references.held(c)) channel.end_excursion(now);
    if (channel.stands()) state_.standing = 1;
  }
  if (in.learning) {
    contexts_.maintain(now % channels_.size(), in);
    state_.threshold.learn(lead.score, now, pace_);
  }
  if (!input.paging || !(lead.score > in.threshold)) return {};
  return depart(leader, lead, leading, in);
}

Routine::Finding Routine::depart(std::size_t c, const ChannelRoutine::Lead& lead, const Block& block,
                                 const Circumstances& in) {
  ChannelRoutine& channel = channels_[c];
  channel.depart(lead, block, pace_);
  state_.standing = 1;
  return {explain({c, slow_features[lead.feature], channel.features, block, blocks.baselines[c],
                   blocks.state.length},
                  front_end_),
          (lead.score - in.threshold) * log2_of_e * log10_of_2, !channel.is_mature(pace_)};
}

bool Routine::switches() const {
  return std::ranges::any_of(channels_,
                             [](const ChannelRoutine& channel) { return channel.features.sharpness() > 0; });
}

bool Routine::involves(std::size_t c) const {
  for (std::size_t other = 0; other < channels_.size(); ++other) {
    if (channels_[other].disagrees() && contexts_.driver(other) == c) return true;
  }
  return stands(c);
}

Standing::Opinion Routine::opinion(std::size_t c) const {
  const SlowFeatures& features = channels_[c].features;
  return {blocks.baselines[c], features.usual_peak(first_of(Series::level)),
          features.usual_peak(first_of(Series::hour) - 1), channels_[c].is_ordinary(pace_)};
}

void Routine::acknowledge() {
  state_.standing = 0;
  for (ChannelRoutine& channel : channels_) channel.acknowledge();
}

void Routine::forget_channel(std::size_t c) {
  contexts_.forget(c);
  channels_[c].forget();
}

void Routine::forget(std::size_t c) {
  forget_channel(c);
  state_.broken = 1;
}

void Routine::move_origin(std::size_t c, float shift) {
  blocks.baselines[c] -= shift;
  blocks.previous[c] -= shift;
  contexts_.move_origin(c, shift);
}

void Routine::prepare_start() {
  state_.standing = 0;
  state_.threshold.trust();
  for (ChannelRoutine& channel : channels_) channel.prepare_start(state_.now);
}

void Routine::extend(const Routine& narrower) {
  blocks.state.length = narrower.blocks.state.length;
  state_ = narrower.state_;
  state_.broken = 1;
  std::ranges::copy(narrower.channels_, channels_.begin());
  std::copy_n(narrower.blocks.baselines, narrower.channels_.size(), blocks.baselines);
  contexts_.extend(narrower.contexts_);
}

}  // namespace tailwatch
