#include "tailwatch/detector/time.hpp"

#include <fmt/compile.h>

#include <array>
#include <chrono>
#include <cstdlib>

namespace tailwatch {

std::string to_string(const Time& time) {
  using namespace std::chrono;
  if (!time) return "";
  if (time.kind == Time::Kind::elapsed)
    return fmt::format(FMT_COMPILE("{}"), static_cast<double>(time.nanoseconds) / 1e9);

  const seconds whole = floor<seconds>(nanoseconds(time.nanoseconds));
  const sys_seconds shown(whole + minutes(time.offset_minutes));
  const year_month_day date(floor<days>(shown));
  const hh_mm_ss clock(shown - floor<days>(shown));
  std::array<char, 64> text;
  char* end = fmt::format_to(text.data(), FMT_COMPILE("{}-"), static_cast<int>(date.year()));
  const auto add_pair = [&](auto number, char after) {
    *end++ = static_cast<char>('0' + number / 10);
    *end++ = static_cast<char>('0' + number % 10);
    *end++ = after;
  };
  add_pair(static_cast<unsigned>(date.month()), '-');
  add_pair(static_cast<unsigned>(date.day()), 'T');
  add_pair(clock.hours().count(), ':');
  add_pair(clock.minutes().count(), ':');
  add_pair(clock.seconds().count(), '.');
  constexpr std::int64_t giga = 1'000'000'000;
  if (const std::int64_t fraction = (time.nanoseconds % giga + giga) % giga) {
    end = fmt::format_to(end, FMT_COMPILE("{:09}"), fraction);
    while (std::string_view(end - 3, 3) == "000") end -= 3;
  } else {
    --end;
  }
  if (time.kind == Time::Kind::zoned && time.offset_minutes == 0) *end++ = 'Z';
  if (time.kind == Time::Kind::zoned && time.offset_minutes != 0) {
    *end++ = time.offset_minutes < 0 ? '-' : '+';
    add_pair(std::abs(time.offset_minutes) / 60, ':');
    add_pair(std::abs(time.offset_minutes) % 60, ' ');
    --end;
  }
  return {text.data(), end};
}

}  // namespace tailwatch
