#include "standing/sensor_faults.hpp"

#include <algorithm>
#include <utility>

namespace tailwatch {
namespace {

/// A gap is a fault at this many times the longest usual one, and never sooner than this many samples.
constexpr std::uint32_t gap_times = 4;
constexpr std::uint32_t shortest_gap = 16;
/// Likewise for a rest. Rests vary far more than gaps do.
constexpr std::uint32_t rest_times = 8;
constexpr std::uint32_t shortest_rest = 64;
/// Spells are only learnt until a channel has given this many values,
constexpr std::uint32_t least_experience = 48;
/// and rests until this many of the longest would fit in them: a channel that seldom moves cannot be told
/// from a frozen one.
constexpr std::uint32_t fewest_rests = 32;
/// Two ticks may show a coarse sensor's same value by chance, so the samples before them must agree too.
constexpr std::size_t rows_compared = 4;

}  // namespace

bool SensorFaults::check(std::size_t c, const FrontEnd& front_end, std::uint32_t elapsed,
                         std::uint32_t experience) {
  Channel& channel = channel_[c];
  const std::uint32_t missing = front_end.missing(c);
  const std::uint32_t gap_limit =
      experience < least_experience ? UINT16_MAX : channel.gap.limit(shortest_gap, gap_times);
  const bool knows_rests = experience >= std::max(least_experience, fewest_rests * channel.still.usual);
  const std::uint32_t rest_limit = knows_rests ? channel.still.limit(shortest_rest, rest_times) : UINT16_MAX;

  if (missing < channel.gap.length) channel.gap.end(gap_limit);
  channel.gap.set(channel.left_out != 0 ? 0 : missing);
  if (missing == 0) {
    const float value = front_end.values()[c];
    if (std::exchange(channel.last, value) == value && front_end.window.is_still(c, value, rows_compared)) {
      channel.still.set(channel.still.length + elapsed);
    } else {
      channel.still.end(rest_limit);
    }
  }
  if (!knows_rests) channel.still.usual = std::max(channel.still.usual, channel.still.length);

  const bool frozen = channel.still.length > (channel.fault == Fault::frozen ? 0 : rest_limit);
  const Fault fault = channel.gap.length > gap_limit ? Fault::missing : frozen ? Fault::frozen : Fault::none;
  const bool begun = std::exchange(channel.fault, fault) != fault && fault != Fault::none;
  if (begun) channel.acknowledged = 0;
  return begun;
}

void SensorFaults::freeze(std::size_t c, float value, std::uint32_t samples) {
  Channel& channel = channel_[c];
  channel.last = value;
  channel.still.set(std::max<std::uint32_t>(channel.still.length, samples));
  channel.fault = Fault::frozen;
  channel.acknowledged = 0;
}

void SensorFaults::merge(std::size_t c, const SensorFaults& other, std::size_t source) {
  for (const auto spell : {&Channel::gap, &Channel::still})
    (channel_[c].*spell).usual = std::max((channel_[c].*spell).usual, (other.channel_[source].*spell).usual);
}

void SensorFaults::prepare_start() {
  for (std::size_t c = 0; c < channels_; ++c) {
    channel_[c].gap.length = channel_[c].still.length = 0;
    channel_[c].fault = Fault::none;
  }
}

}  // namespace tailwatch
