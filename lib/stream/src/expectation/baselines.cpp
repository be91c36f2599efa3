#include "expectation/baselines.hpp"

#include <algorithm>
#include <cmath>

namespace tailwatch {
namespace {

/// Scales all but stop moving: relations between near twins would feel the slightest wobble.
constexpr std::uint32_t longest_scale_memory = 1U << 20;
/// With no model, the drift limits take in all that the baselines do until this age.
constexpr std::uint32_t reference_age = 2048;
/// A slow channel will not stand where the training left it, so a model's baselines start out this young.
constexpr std::uint32_t starting_age = 4;
constexpr std::uint32_t oldest = 1U << 24;

}  // namespace

Baselines::Baselines(Memory& memory)
    : channels_(memory.shape.channels), unordered_(memory.shape.is_unordered()) {
  Arena state = memory.section(Section::baselines);
  state_ = state.take<State>();
  baseline_ = state.take<float>(channels_);
  sum_ = state.take<float>(channels_);
  channel_ = state.take<Channel>(channels_);
  inverse_scale_ = memory.scratch.take<float>(channels_);
  level_ = memory.scratch.take<float>(channels_);
  moves_ = memory.scratch.take<float>(channels_);
  for (std::size_t c = 0; c < channels_; ++c) set_scale(c, channel_[c].scale);
}

void Baselines::set_scale(std::size_t c, float scale) {
  channel_[c].scale = scale > 0 ? std::clamp(scale, 1e-30F, 1e34F) : 0;
  inverse_scale_[c] = scale > 0 && channel_[c].unplaced == 0 ? 1 / channel_[c].scale : 0;
}

void Baselines::adapt_scale(std::size_t c, float size, float memory) {
  set_scale(c, channel_[c].scale * fast_exp2(std::min(size - 1, 8.F) * 3 / memory));
}

void Baselines::discard(const Roles& roles) {
  for (std::size_t c = 0; c < channels_; ++c) {
    if (roles[c] == Roles::full) sum_[c] = 0;
  }
}

float* Baselines::plan_moves(std::uint32_t elapsed, std::uint32_t learnt) {
  State& state = *state_;
  state.age = std::min(state.age + elapsed, oldest);
  if (state.settling != 0) {
    state.settling -= std::min(state.settling, elapsed);
    if (state.settling == 0) state.age = learnt;
  }
  const auto rate_at = [&](std::uint32_t age) {
    return 1 / std::max(baseline_memory(age, unordered_), static_cast<float>(elapsed));
  };
  const float rate = rate_at(state.age);
  for (std::size_t c = 0; c < channels_; ++c) {
    std::uint16_t& youth = channel_[c].youth;
    youth = static_cast<std::uint16_t>(youth - std::min<std::uint32_t>(youth, elapsed));
    moves_[c] = sum_[c] * (youth == 0 ? rate : rate_at(std::min(age(c), state.age)));
  }
  return moves_;
}

void Baselines::move() {
  for (std::size_t c = 0; c < channels_; ++c) {
    baseline_[c] += moves_[c] * channel_[c].scale;
    sum_[c] = 0;
  }
}

std::uint32_t Baselines::least_age(const Roles& roles) const {
  std::uint32_t least = state_->age;
  for (std::size_t c = 0; c < channels_; ++c) {
    if (channel_[c].youth != 0 && roles[c] != Roles::ignored) least = std::min(least, age(c));
  }
  return least;
}

void Baselines::place(std::size_t c, float value, std::uint16_t age) {
  baseline_[c] = value;
  sum_[c] = 0;
  channel_[c].youth = static_cast<std::uint16_t>(grown_age - age);
}

float Baselines::move_origin(std::size_t c, FrontEnd& front_end, float by) {
  const float shift = front_end.move_origin(c, by);
  baseline_[c] -= shift;
  channel_[c].reference -= shift;
  return shift;
}

void Baselines::absorb_rounding(std::size_t c, const FrontEnd& front_end) {
  const float value = front_end.values()[c];
  if (std::abs(value - baseline_[c]) <= 0x1p-24F * std::abs(front_end.origins()[c]))
    baseline_[c] = channel_[c].reference = value;
}

void Baselines::forget(std::size_t c) {
  channel_[c] = {};
  baseline_[c] = sum_[c] = inverse_scale_[c] = 0;
}

void Baselines::learn_scale(std::size_t c, const FrontEnd& front_end) {
  Channel& channel = channel_[c];
  const float value = front_end.values()[c];
  if (channel.resolution == 0) {
    channel.resolution = std::abs(value - channel.reference);
    set_scale(c, channel.resolution > 0 ? channel.resolution / mean_level
                                        : unmoved_scale(front_end.origins()[c] + channel.reference));
    return;
  }
  channel.count = std::min(channel.count + 1, longest_scale_memory);
  // Only changes say how wide a channel is: one that mostly rests would get a scale near zero.
  const float change = std::abs(value - front_end.window.row(1)[c]);
  if (!(change > 0 && is_finite(change))) return;
  channel.resolution = std::min(channel.resolution, change);
  // A first move that was a wild reading leaves a scale that nothing else comes near.
  if (channel.count < 32 && 1024 * change < channel.scale && std::abs(level_[c]) < 0.005F) {
    set_scale(c, 16 * change);
  } else {
    adapt_scale(c, std::abs(level_[c]) * (1 / mean_level), static_cast<float>(channel.count));
  }
}

float Baselines::learn(std::size_t c, const FrontEnd& front_end, std::uint32_t age, bool ready) {
  Channel& channel = channel_[c];
  const float value = front_end.values()[c];
  if (channel.count < placing_values) {
    // Until there is a third, these two hold the first values.
    if (++channel.count < placing_values) {
      (channel.count == 1 ? channel.drift_limit : channel.reference) = value;
      return 0;
    }
    const auto [low, high] = std::minmax(channel.drift_limit, channel.reference);
    place(c, std::clamp(value, low, high), placing_values);
    channel.reference = baseline_[c];
    channel.drift_limit = 0;
    return baseline_[c];
  }
  if (channel.unplaced != 0) {
    channel.unplaced = 0;
    baseline_[c] = channel.reference = value;
    set_scale(c, channel.scale);
  }
  learn_scale(c, front_end);
  if (!ready || (channel.youth != 0 && this->age(c) < settled_age)) {
    channel.reference = baseline_[c];
    channel.drift_limit = 3 * channel.scale;
  } else if (age < reference_age || channel.youth != 0 || channel.drift_limit == 0) {
    channel.drift_limit =
        std::max({channel.drift_limit, 2 * std::abs(baseline_[c] - channel.reference), 3 * channel.scale});
  }
  // A float this far from its origin would lose the digits that matter.
  return std::abs(baseline_[c]) > 256 * channel.scale ? baseline_[c] : 0;
}

void Baselines::prepare_start(bool series, bool switches) {
  for (std::size_t c = 0; c < channels_; ++c) {
    place(c, baseline_[c], grown_age);
    channel_[c].reference = baseline_[c];
  }
  if (series) *state_ = {.age = switches ? state_->age : starting_age, .settling = settled_age};
}

void Baselines::unplace() {
  for (std::size_t c = 0; c < channels_; ++c) {
    channel_[c].unplaced = 1;
    inverse_scale_[c] = 0;
  }
  state_->age = 0;
}

bool Baselines::find_drift(const Roles& roles, Cause& cause) {
  for (std::size_t c = 0; c < channels_ && state_->age >= settled_age; ++c) {
    Channel& channel = channel_[c];
    const float drift = baseline_[c] - channel.reference;
    // A coarse sensor cannot show less than one of its steps.
    if (!(std::abs(drift) > std::max(channel.drift_limit, channel.resolution)) || channel.drift_limit == 0 ||
        roles[c] != Roles::full)
      continue;
    channel.drift_limit = 2 * std::abs(drift);
    cause.channel = static_cast<std::uint16_t>(c);
    cause.direction = std::signbit(drift) ? -1 : 1;
    cause.observed_offset = baseline_[c];
    cause.expected_offset = channel.reference;
    return true;
  }
  return false;
}

bool Baselines::placed(std::size_t c) const { return channel_[c].count >= placing_values; }

void Baselines::copy_channel(std::size_t c, const Baselines& other) {
  baseline_[c] = other.baseline(c);
  channel_[c] = other[c];
  set_scale(c, channel_[c].scale);
}

float Baselines::merge(std::size_t c, const Baselines& other, std::size_t source, float shift) {
  Channel& mine = channel_[c];
  const Channel& theirs = other[source];
  const std::uint32_t counted = std::min(theirs.count, longest_scale_memory);
  if (counted < placing_values) return 0;
  mine.count = mine.count < placing_values ? counted : mine.count + counted;
  const float part = static_cast<float>(counted) / static_cast<float>(std::max(mine.count, counted));
  const auto blend = [part](float& own, float value) { own = own * (1 - part) + value * part; };
  blend(baseline_[c], other.baseline(source) + shift);
  blend(mine.reference, theirs.reference + shift);
  blend(mine.drift_limit, theirs.drift_limit);
  blend(mine.resolution, theirs.resolution);
  blend(mine.scale, theirs.scale);
  set_scale(c, mine.scale);
  return part;
}

}  // namespace tailwatch
