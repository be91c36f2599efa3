#include "routine/local_clock.hpp"

#include <algorithm>
#include <utility>

namespace tailwatch {
namespace {

/// A device may take a while to learn the time. After this many blocks it is taken never to do so.
constexpr std::uint16_t most_awaited = 1024;
constexpr float day = 86400;

}  // namespace

bool LocalClock::advance(float seconds) {
  running_ |= given_.has_value();
  const bool waiting = state_.real != 0 && !running_ && state_.waited++ < most_awaited;
  const bool lost = !waiting && running_ != (state_.real != 0);
  if (lost) state_.real = running_ ? 1 : 0;
  if (!waiting) state_.waited = 0;

  const float passed = seconds + state_.fraction;
  const std::uint32_t whole = passed > 0 ? static_cast<std::uint32_t>(std::min(passed, day)) : 0;
  state_.fraction = passed < day ? passed - static_cast<float>(whole) : 0;
  state_.time = std::exchange(given_, std::nullopt).value_or(state_.time + whole);
  const bool known = !waiting && seconds > 0;
  state_.hour = static_cast<std::uint8_t>(known ? 1 + Calendar::hour_of(state_.time, running_) : 0);
  return lost;
}

}  // namespace tailwatch
