#pragma once

#include <cstddef>
#include <cstdint>

#include "expectation/baselines.hpp"
#include "front_end/front_end.hpp"
#include "support/memory.hpp"

namespace tailwatch {

/// Guards a channel whose margins cannot yet do so: one that is new, late or has never moved. Channels warm
/// up one by one, with a model too. A model may also give a channel a fence, which no learning moves.
class WarmUp {
 public:
  /// By this many values a channel's baseline and scale are good enough for its relations to begin, and by
  /// this many those are good enough for its margins.
  static constexpr std::uint16_t related_count = 12;
  static constexpr std::uint16_t ranked_count = 48;
  /// By this many they can raise alarms, and by this many they need learn no more.
  static constexpr std::uint16_t ready_count = 256;
  static constexpr std::uint16_t mature_count = 4096;

  enum class Finding : std::uint8_t {
    none,
    withheld,  ///< The value is far outside the few seen, and is not to be learnt.
    gross,     ///< Likewise, and enough have been seen to raise an alarm.
    outvoted,  ///< The first values, or the widest, must have been an error code.
    alive,     ///< A channel that had never moved has taken two new values in a row.
  };

  explicit WarmUp(Memory& memory) : channel_(memory.section(Section::warm_up).take<Channel>()) {}

  /// Whether `check` can find anything.
  [[nodiscard]] bool guards(std::size_t c, const Baselines& baselines) const {
    return channel_[c].count < mature_count || channel_[c].moves == 1 || channel_[c].fenced != 0 ||
           magnitude_bits(baselines[c].resolution) == 0;
  }
  /// Takes a channel that is present. It needs every sample until the channel is ready, and after that those
  /// that are past a gate.
  Finding check(std::size_t c, const FrontEnd& front_end, const Baselines& baselines);
  /// Counts values that were learnt.
  void grow(std::size_t c, std::uint32_t values);
  /// Begins a channel again. Whatever it does next is learnt.
  void restart(std::size_t c);
  /// Makes a channel as new.
  void forget(std::size_t c) { channel_[c] = {}; }
  /// For a channel that was learnt elsewhere, from so many values.
  void take_as_learnt(std::size_t c, std::uint32_t values);
  /// For a mature channel: any level above this one is gross.
  void set_fence(std::size_t c, float level) {
    channel_[c].fenced = 1;
    channel_[c].high = level;
  }
  void copy_fence(std::size_t c, const WarmUp& other, std::size_t source) {
    if (other.channel_[source].fenced != 0) set_fence(c, other.channel_[source].high);
  }
  void move_origin(std::size_t c, float shift);

  [[nodiscard]] std::uint16_t count(std::size_t c) const { return channel_[c].count; }
  /// A channel that had never moved has taken one new value.
  [[nodiscard]] bool has_moved_once(std::size_t c) const { return channel_[c].moves == 1; }
  /// The value that a channel had until its first move.
  [[nodiscard]] float rest(std::size_t c) const { return channel_[c].low; }

 private:
  struct Channel {
    float low = 0;                ///< The range of the values learnt.
    float high = 0;               ///< Or the level of the fence.
    std::uint16_t count = 0;      ///< It stops at `mature_count`.
    std::uint8_t moves = 0;       ///< 0, 1 or more.
    std::uint8_t outliers = 0;    ///< Values in a row that were withheld.
    std::uint8_t excursions = 0;  ///< 1 once such a run has ended.
    std::uint8_t jumped : 1 = 0;  ///< One change has spanned most of the range.
    std::uint8_t fenced : 7 = 0;
    std::uint8_t narrow = 0;  ///< Changes in a row since then that were a small part of it.
    std::uint8_t restarts = 0;
  };

  Finding check_range(std::size_t c, float value, float scale);
  Finding check_change(std::size_t c, float change);

  Channel* channel_;
};

}  // namespace tailwatch
