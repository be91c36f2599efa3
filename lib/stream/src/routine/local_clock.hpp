#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "routine/calendar.hpp"

namespace tailwatch {

/// Says which hour of the calendar each block lies in. A monitor that is never given the time counts hours
/// from its start, and cannot tell a weekend.
class LocalClock {
 public:
  struct State {
    std::uint32_t time;    ///< In seconds.
    float fraction;        ///< Of a second.
    std::uint16_t waited;  ///< Blocks since the calendars were last told the time.
    std::uint8_t hour;     ///< Of the last block, from 1; 0 if it had none.
    std::uint8_t real;     ///< The calendars hold local time, and not time since the start.
  };

  explicit LocalClock(State& state) : state_(state) {}

  void set(std::uint32_t local_time) { given_ = local_time; }

  /// Takes a block of so many seconds, and returns whether the calendars have lost their meaning.
  bool advance(float seconds);
  /// The calendars hold local time, and so outlast a break of unknown length.
  [[nodiscard]] bool is_local() const { return state_.real != 0; }
  [[nodiscard]] State& state() const { return state_; }
  /// Of the latest block; none if it has no known length, or the time is awaited.
  [[nodiscard]] std::optional<std::size_t> hour() const {
    return state_.hour - 1U < Calendar::hours ? std::optional<std::size_t>(state_.hour - 1U) : std::nullopt;
  }

 private:
  State& state_;
  std::optional<std::uint32_t> given_;  ///< Since the last block.
  bool running_ = false;                ///< It has been given at some time since this monitor began.
};

}  // namespace tailwatch
