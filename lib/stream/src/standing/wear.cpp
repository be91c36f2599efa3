#include "standing/wear.hpp"

#include <algorithm>
#include <cmath>

#include "support/saturating.hpp"

namespace tailwatch {
namespace {

/// The average holds a sixteenth of the healthy samples, within these bounds.
constexpr float shortest_average = 12;
constexpr float longest_average = 256;
/// One channel opens an episode this many levels past its healthy range: one and a half deviations of a
/// normal law. Several do so together, by the root of the sum of their squares.
constexpr float tolerance = 0.8F;
/// A reference that the monitor found for itself may have missed a season, and gets this much more room.
constexpr float untrusted_room = 2.5F;
/// Wear stands down to this part of what opens an episode.
constexpr float standing_part = 0.6F;
/// The next page comes when a channel is this many times as far.
constexpr float next_page_ratio = 3;

/// The variance of levels that have a normal law.
constexpr float level_variance = 0.3F;
/// A channel wanders if its slow average keeps this share of that, beside what independent values and a
/// memory of a few samples would leave in it.
constexpr float wandering_share = 0.06F;
constexpr float brief_memory = 4;
/// Deviations of its slow average that a wandering channel is allowed. A season is about
/// ten times what a month of weather shows, and the allowance grows as a random walk's.
constexpr float wandering_deviations = 12;

}  // namespace

Wear::Wear(Memory& memory) : channels_(memory.shape.channels) {
  Arena state = memory.section(Section::wear);
  state_ = state.take<State>();
  channel_ = state.take<Channel>(channels_);
}

float Wear::span() const {
  return static_cast<float>(std::max({state_->learnt, state_->planned, std::uint32_t{64}}));
}

Wear::Rates Wear::rates(std::uint32_t elapsed) const {
  const auto samples = static_cast<float>(elapsed);
  const auto rate = [samples](float memory) { return std::min(samples / memory, 1.F); };
  const float average = rate(std::clamp(slow_memory(), shortest_average, longest_average));
  if (state_->fixed != 0) return {average, 0, 0, 0};
  const float part = rate(static_cast<float>(state_->learnt) + samples);
  // The baseline that a reference began from is worth some samples.
  return {average, rate(slow_memory()), std::min(part, rate(span() / 2)), part};
}

void Wear::take(std::size_t c, float mean, const Baselines& baselines, const Rates& rates, bool healthy) {
  const float scale = baselines[c].scale;
  Channel& channel = channel_[c];
  const bool learning = healthy && state_->fixed == 0;
  if (channel.unit == 0) {
    if (!learning || !(scale > 0)) return;
    channel.reference = baselines.baseline(c);
    channel.unit = scale;
  }
  const float level = compress((mean - channel.reference) / channel.unit);
  channel.average += (level - channel.average) * rates.average;
  if (!learning) return;

  channel.reference += level * channel.unit * rates.reference;
  if (state_->planned == 0) channel.unit += (scale - channel.unit) * rates.variance;
  channel.slow += (level - channel.slow) * rates.slow;
  channel.record = simd::max(channel.record, std::abs(channel.average));
  channel.slow_variance += (channel.slow * channel.slow - channel.slow_variance) * rates.variance;
}

void Wear::advance(std::uint32_t elapsed) {
  std::uint32_t& count = state_->fixed != 0 ? state_->watched : state_->learnt;
  if (!stands()) count = saturating_add(count, elapsed);
}

void Wear::fix(bool trusted) {
  state_->fixed = 1;
  state_->trusted = trusted ? 1 : 0;
  state_->watched = state_->standing = 0;
  for (std::size_t c = 0; c < channels_; ++c) channel_[c].average = channel_[c].announced = 0;
}

void Wear::widen(std::size_t c, float distance) {
  Channel& channel = channel_[c];
  if (channel.unit > 0) channel.record = std::max(channel.record, compress(distance / channel.unit));
}

void Wear::forget() {
  *state_ = {};
  for (std::size_t c = 0; c < channels_; ++c) channel_[c] = {.anchoring = channel_[c].anchoring};
}

void Wear::jump(std::size_t c, float value) {
  Channel& channel = channel_[c];
  if (channel.unit > 0) channel.average = compress((value - channel.reference) / channel.unit);
}

bool Wear::wanders(std::size_t c) const {
  const Channel& channel = channel_[c];
  if (channel.anchoring != Anchoring::learnt) return channel.anchoring == Anchoring::wandering;
  return channel.slow_variance > level_variance * (wandering_share + brief_memory / slow_memory());
}

float Wear::healthy_range(std::size_t c) const {
  const Channel& channel = channel_[c];
  if (channel.anchoring != Anchoring::learnt) return wanders(c) ? largest_value : expand(channel.record);
  float range = expand(channel.record);
  if (wanders(c)) {
    const float spans = 1 + static_cast<float>(state_->watched) / span();
    range += wandering_deviations * fast_sqrt(spans * channel.slow_variance);
  }
  return state_->trusted != 0 ? range : untrusted_room * range;
}

float Wear::excess(std::size_t c, float range, const Baselines& baselines) const {
  const float past = std::abs(expand(channel_[c].average)) - range;
  if (!(past > 0)) return 0;
  // One step of a coarse sensor is no departure, and nor is a few per cent of one that never moved.
  const float resolution = baselines[c].resolution;
  const float coarse = resolution > 0 ? 1.5F * std::min(resolution / channel_[c].unit, 2.F) : 3;
  return std::min(past / (std::max(tolerance, coarse) * (state_->trusted != 0 ? 1 : untrusted_room)), 1e9F);
}

float Wear::departure(std::size_t c, const Baselines& baselines) const {
  // Most are well inside, and need no more work.
  return is_above(std::abs(channel_[c].average), channel_[c].record) ? excess(c, healthy_range(c), baselines)
                                                                     : 0;
}

bool Wear::allows(std::size_t c, float value, float more) const {
  return std::abs(value - channel_[c].reference) <= (healthy_range(c) + more) * channel_[c].unit;
}

float Wear::average(std::size_t c) const {
  return channel_[c].reference + expand(channel_[c].average) * channel_[c].unit;
}

bool Wear::find_news(const Baselines& baselines, bool may_page, std::size_t& leader) {
  if (state_->fixed == 0) return false;
  float whole = 0;
  float fresh = 0;
  float most = 0;
  for (std::size_t c = 0; c < channels_; ++c) {
    Channel& channel = channel_[c];
    // A channel that has come back can be news again.
    channel.announced = std::min(channel.announced, 2 * std::abs(channel.average));
    const float all = departure(c, baselines);
    if (!(all > 0)) continue;
    const float part = std::min(all, excess(c, next_page_ratio * expand(channel.announced), baselines));
    whole += all * all;
    fresh += part * part;
    if (part > most) leader = c;
    most = std::max(most, part);
  }
  if (whole < standing_part * standing_part) state_->standing = 0;
  if (!(fresh > 1)) return false;
  if (may_page) acknowledge();
  state_->standing = 1;
  return may_page;
}

void Wear::excuse(std::size_t c) {
  channel_[c].announced = std::max(channel_[c].announced, std::abs(channel_[c].average));
}

void Wear::acknowledge() {
  for (std::size_t c = 0; c < channels_; ++c) excuse(c);
  state_->standing = 0;
}

void Wear::merge(std::size_t c, const Wear& other, std::size_t source, float shift, float part) {
  Channel& mine = channel_[c];
  const Channel& theirs = other[source];
  if (!(theirs.unit > 0)) return;
  if (!(mine.unit > 0)) {
    mine = theirs;
    mine.reference += shift;
    return;
  }
  // Machines of one kind differ, and the healthy range takes in both.
  const float distance = (theirs.reference + shift - mine.reference) / mine.unit;
  mine.record = compress(std::max(expand(mine.record) + part * std::abs(distance),
                                  expand(theirs.record) + (1 - part) * std::abs(distance)));
  mine.reference += part * distance * mine.unit;
  for (const auto field : {&Channel::unit, &Channel::slow_variance})
    mine.*field += (theirs.*field - mine.*field) * part;
}

}  // namespace tailwatch
