#include "standing/second_references.hpp"

#include <algorithm>
#include <cmath>

#include "support/saturating.hpp"

namespace tailwatch {
namespace {

/// A second scale, and the mean offset, average at least and at most this many looks.
constexpr float shortest_memory = 16;
constexpr float longest_memory = 128;
/// A healthy step is this part of its gate, on average.
constexpr float mean_step = 0.36F;
/// The larger of a level and a step, each over its own mean, is this on average.
constexpr float mean_of_larger = 1.25F;
/// A scale that has grown or shrunk by more than this has really changed.
constexpr float changed_scale = 1.6F;

/// A sample counts towards a return if its misfit is under one gate. More noise often is, so then it must be
/// nearer to a healthy sample's, which is half a gate.
constexpr float noisy_misfit = 0.75F;
/// A change is over when the sum reaches this, after which a false return is about one in 20,000 samples for
/// the smallest fault that raises an alarm.
constexpr float return_limit = 8;
/// A second baseline more than this many of its gates away cannot be mistaken, and needs only about three
/// samples.
constexpr float plain_offset = 2;
constexpr float plain_return_limit = 1.2F;
/// A channel is predicted if its residual's gate is under this part of its level's.
constexpr float predicted_part = 0.75F;
/// The least residual, as a level, that can be told from rounding.
constexpr float least_residual = 0.02F;
/// The mean of n looks is more than chance if its square passes this over n: two standard errors.
constexpr float offset_error = 0.5F;
/// Under this many gates a mean offset is chance, for independent values.
constexpr float least_offset = 0.15F;

/// A channel is quiet after this many times its usual spell, and no sooner than this many samples. A healthy
/// one passes a gate about once in 100.
constexpr std::uint32_t quiet_times = 4;
constexpr std::uint32_t shortest_quiet = 2048;

}  // namespace

SecondReferences::SecondReferences(Memory& memory, const Signals& signals, Expectation& expectation)
    : channel_(memory.section(Section::second_references).take<Channel>()),
      in_(signals),
      expectation_(expectation) {}

void SecondReferences::hold(std::size_t c, Reason reason, float healthy, bool by_residual, bool warming_up) {
  Channel& channel = channel_[c];
  if (!held(c)) {
    channel.former = healthy;
    channel.former_scale = in_.baselines[c].scale;
    channel.shrinking = 0;
    channel.warming_up = warming_up ? 1 : 0;
  }
  if (reason > channel.reason) {
    channel.reason = reason;
    channel.by_residual = by_residual ? 1 : 0;
    channel.length = 0;
    channel.return_sum = 0;
    channel.offset = misfit(c).offset;
  }
}

float SecondReferences::former_level(std::size_t c) const {
  return compress((in_.values[c] - channel_[c].former) / channel_[c].former_scale);
}

float SecondReferences::step_in_gates(std::size_t c, float scale) const {
  if (in_.step_gates == nullptr || !(in_.step_gates[c] > 0)) return 0;
  const float change = std::abs(in_.values[c] - in_.front_end.window.row(1)[c]);
  return is_finite(change) ? compress(change / scale) / (in_.step_gates[c] + in_.baselines.resolution(c)) : 0;
}

SecondReferences::Misfit SecondReferences::misfit(std::size_t c) const {
  const float level = former_level(c);
  const float in_gates = level / level_gate(in_, c, level);
  Misfit found{in_gates, std::max(std::abs(in_gates), step_in_gates(c, channel_[c].former_scale))};

  const Relations& relations = expectation_.relations;
  // A residual that is nearly as large as the level says no more than that does.
  const float gate = in_.residual_gates[c];
  if (!relations.kept() || !(gate > 0 && gate < predicted_part * in_.level_gates[c])) return found;
  float residual = level;
  for (std::size_t from = 0; from < in_.front_end.sample().size(); ++from) {
    if (expectation_.roles.is_watched(from)) {
      residual -= relations.weight(from, c) * (held(from) ? former_level(from) : in_.levels[from]);
    } else if (relations.needs(c, from, in_.residual_gates)) {
      return found;
    }
  }
  residual /= std::max(gate + in_.baselines.resolution(c) / 2, least_residual);
  return {channel_[c].by_residual != 0 ? residual : in_gates, std::max(found.size, std::abs(residual))};
}

bool SecondReferences::update(std::size_t c, std::uint32_t elapsed) {
  Channel& channel = channel_[c];
  channel.length = saturating_add(channel.length, elapsed);
  if (!expectation_.roles.is_watched(c)) return false;
  const Misfit now = misfit(c);
  const bool plain = is_plain(c);
  if (has_returned(c, now, plain)) return true;
  // A plain offset that seems to be over must not be taken for noise.
  if (elapsed != 0 && !(plain && channel.return_sum > 0)) adapt(c, now, elapsed);
  return false;
}

void SecondReferences::adapt(std::size_t c, const Misfit& now, std::uint32_t elapsed) {
  Channel& channel = channel_[c];
  Baselines& baselines = expectation_.baselines;
  const std::uint32_t earlier_looks = baselines.age(c) / elapsed;
  const float looks = std::min(static_cast<float>(earlier_looks + 1), longest_memory);
  channel.offset += (now.offset - channel.offset) / looks;
  if (channel.warming_up != 0 || in_.front_end.window.is_still(c, in_.values[c], 2)) return;
  const float size = std::max(std::abs(in_.levels[c]) * (1 / mean_level),
                              step_in_gates(c, baselines[c].scale) * (1 / mean_step));
  baselines.adapt_scale(c, size * (1 / mean_of_larger), std::max(looks, shortest_memory));
  const float least = channel.shrinking != 0 ? baselines[c].resolution : channel.former_scale;
  baselines.set_scale(c, std::max(baselines[c].scale, std::min(least, channel.former_scale)));
}

bool SecondReferences::is_plain(std::size_t c) const {
  const float distance = in_.baselines.baseline(c) - channel_[c].former;
  return std::abs(distance) > plain_offset * level_gate(in_, c, distance) * in_.baselines[c].scale;
}

float SecondReferences::chance_offset(std::size_t c) const {
  if (in_.shift_gates == nullptr || !(in_.shift_gates[c] > 0 && in_.residual_gates[c] > 0)) return 1;
  const float of_residual = in_.shift_gates[c] / (sum_length * in_.residual_gates[c]);
  if (channel_[c].by_residual != 0) return of_residual / 2;
  return std::min(std::max(of_residual, least_offset * fast_sqrt(level_persistence(in_, c))), 1.F);
}

bool SecondReferences::has_returned(std::size_t c, const Misfit& now, bool plain) {
  Channel& channel = channel_[c];
  const float growth = in_.baselines[c].scale / channel.former_scale;
  if (channel.reason == Reason::quiet)
    return growth * changed_scale > 1 && channel.length > Baselines::settled_age;

  const float offset = std::abs(channel.offset);
  // After a very large change, a channel need not come back to the very same place.
  const float allowed = (growth > changed_scale ? noisy_misfit : 1) + std::min(offset * (1.F / 16), 1.F);
  float evidence = allowed - now.size;
  const bool measured = offset * offset * static_cast<float>(channel.length + 1) > offset_error;
  if (channel.return_sum + evidence > 0 && measured && offset > chance_offset(c))
    evidence = std::min(evidence, offset / 2 - (std::signbit(channel.offset) ? -now.offset : now.offset));
  channel.return_sum = std::max(0.F, channel.return_sum + evidence);
  return channel.return_sum > (plain ? plain_return_limit : return_limit);
}

void SecondReferences::restore(std::size_t c) {
  Channel& channel = channel_[c];
  expectation_.baselines.place(c, channel.former, Baselines::grown_age);
  if (channel.warming_up == 0) expectation_.baselines.set_scale(c, channel.former_scale);
  channel.reason = Reason::none;
  channel.return_sum = 0;
  if (channel.shrinking != 0) channel.quiet.set(channel.length + channel.quiet.usual);
  channel.quiet.end(UINT16_MAX);
}

void SecondReferences::note_activity(std::size_t c) {
  Spell& quiet = channel_[c].quiet;
  quiet.end(quiet.limit(shortest_quiet, quiet_times));
}

bool SecondReferences::has_gone_quiet(std::size_t c, std::uint32_t elapsed) {
  Spell& quiet = channel_[c].quiet;
  quiet.set(quiet.length + elapsed);
  return quiet.length > quiet.limit(shortest_quiet, quiet_times);
}

float SecondReferences::departure(std::size_t c) const {
  const Channel& channel = channel_[c];
  const float offset = (in_.baselines.baseline(c) - channel.former) / channel.former_scale;
  return std::max({1.F, std::abs(offset) / expand(level_gate(in_, c, offset)),
                   in_.baselines[c].scale / channel.former_scale / 2});
}

}  // namespace tailwatch
