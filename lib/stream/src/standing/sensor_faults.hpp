#pragma once

#include <cstddef>
#include <cstdint>

#include "front_end/front_end.hpp"
#include "standing/spell.hpp"
#include "support/memory.hpp"

namespace tailwatch {

/// Finds a sensor that has been missing, or has kept one value, for far longer than it ever does.
class SensorFaults {
 public:
  enum class Fault : std::uint8_t { none, missing, frozen };

  explicit SensorFaults(Memory& memory)
      : channel_(memory.section(Section::sensor_faults).take<Channel>()), channels_(memory.shape.channels) {}

  /// Takes a tick, `elapsed` samples after the last; with 0, it only looks for the end of a fault.
  /// `experience` is how many of the channel's values were learnt. Returns whether a fault has begun.
  bool check(std::size_t c, const FrontEnd& front_end, std::uint32_t elapsed, std::uint32_t experience);
  /// Takes a tick if the channel is in no spell and has moved, as most are. Otherwise it needs `check`.
  bool is_lively(std::size_t c, const FrontEnd& front_end) {
    Channel& channel = channel_[c];
    const float value = front_end.values()[c];
    if ((front_end.missing(c) | channel.gap.length | channel.still.length) != 0 || value == channel.last)
      return false;
    channel.last = value;
    return true;
  }
  /// Learns the usual spells alone.
  void learn(std::size_t c, const FrontEnd& front_end, std::uint32_t elapsed) {
    check(c, front_end, elapsed, 0);
  }
  /// Takes a channel as frozen until it moves, by other evidence: it has kept its value for `samples`.
  void freeze(std::size_t c, float value, std::uint32_t samples);
  void acknowledge(std::size_t c) { channel_[c].acknowledged = 1; }
  void forget(std::size_t c) { channel_[c] = {0, {}, {}, Fault::none, 0, channel_[c].left_out}; }
  void leave_out(std::size_t c, bool left_out) { channel_[c].left_out = left_out ? 1 : 0; }
  /// Keeps the longer usual spells of both.
  void merge(std::size_t c, const SensorFaults& other, std::size_t source);
  /// For a model: a monitor that starts from it is in no spell.
  void prepare_start();
  /// For a channel of which only this is known.
  void set_usual_rest(std::size_t c, std::uint16_t samples) { channel_[c].still.usual = samples; }
  void copy_channel(std::size_t c, const SensorFaults& other) { channel_[c] = other.channel_[c]; }

  [[nodiscard]] Fault fault(std::size_t c) const { return channel_[c].fault; }
  [[nodiscard]] bool stands(std::size_t c) const {
    return channel_[c].fault != Fault::none && channel_[c].acknowledged == 0;
  }
  /// Samples for which it has kept one value, by the ticks.
  [[nodiscard]] const Spell& rest(std::size_t c) const { return channel_[c].still; }

 private:
  struct Channel {
    float last;  ///< Its value on the latest tick that had one.
    Spell gap;
    Spell still;
    Fault fault;
    std::uint8_t acknowledged;
    std::uint16_t left_out;
  };

  Channel* channel_;
  std::uint16_t channels_;
};

}  // namespace tailwatch
