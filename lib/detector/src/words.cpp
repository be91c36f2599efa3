#include "tailwatch/detector/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace tailwatch {
namespace {

struct TimeUnit {
  double seconds;
  std::string_view symbol;
  std::string_view word;
};

constexpr std::array<TimeUnit, 8> time_units{{{365.25 * 86400, "y", "year"},
                                              {7 * 86400, "w", "week"},
                                              {86400, "d", "day"},
                                              {3600, "h", "hour"},
                                              {60, "m", "minute"},
                                              {1, "s", "second"},
                                              {1e-3, "ms", "millisecond"},
                                              {1e-6, "us", "microsecond"}}};

}  // namespace

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](unsigned char c) { return c < 0x20 || c == 0x7f; }, '?');
  return safe;
}

std::optional<double> parse_duration(std::string_view text) {
  double count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  std::string_view name(end, text.data() + text.size());
  if (name.starts_with(' ')) name.remove_prefix(1);
  if (name.size() > 3 && name.ends_with('s')) name.remove_suffix(1);
  if (error == std::errc{} && count > 0 && std::isfinite(count)) {
    for (const TimeUnit& unit : time_units) {
      if (name == unit.symbol || (name.size() >= 3 && unit.word.starts_with(name)))
        return count * unit.seconds;
    }
  }
  return {};
}

std::string describe_duration(double seconds) {
  for (const TimeUnit& unit : time_units) {
    const double count = seconds / unit.seconds;
    if (unit.symbol == "w" || (count < 0.995 && &unit != &time_units.back())) continue;
    const std::string number = count < 9.95 ? fmt::format("{:.2g}", count) : fmt::format("{:.0f}", count);
    return fmt::format("{} {}{}", number, unit.word, number == "1" ? "" : "s");
  }
  return {};
}

}  // namespace tailwatch
