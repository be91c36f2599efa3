#pragma once

// Names and durations, as people write and read them.

#include <optional>
#include <string>
#include <string_view>

namespace tailwatch {

/// Users' text with control characters replaced, so that it cannot drive a terminal.
std::string printable(std::string_view text);

/// Seconds from text such as "30d", "1.5h" or "100ms".
std::optional<double> parse_duration(std::string_view text);

/// "40 days", "3 hours", "250 ms".
std::string describe_duration(double seconds);

}  // namespace tailwatch
