#pragma once

#include <cstdint>
#include <string>

namespace tailwatch {

struct Time {
  enum class Kind : std::uint8_t {
    none,     ///< The row has no time.
    elapsed,  ///< Since some start that the file does not give.
    local,    ///< A date and time with no offset.
    zoned,
  };

  std::int64_t nanoseconds = 0;  ///< Since 1970: in UTC if zoned, as written if local.
  std::int16_t offset_minutes = 0;
  Kind kind = Kind::none;

  explicit operator bool() const { return kind != Kind::none; }
};

/// ISO 8601 in the time's own offset; a number of seconds if elapsed; empty if none.
std::string to_string(const Time& time);

/// Negative if `to` is the earlier.
inline double seconds_between(const Time& from, const Time& to) {
  // Halved first, so that the difference cannot overflow.
  const std::int64_t halves = to.nanoseconds / 2 - from.nanoseconds / 2;
  const std::int64_t rest = to.nanoseconds % 2 - from.nanoseconds % 2;
  return (2 * static_cast<double>(halves) + static_cast<double>(rest)) / 1e9;
}

}  // namespace tailwatch
