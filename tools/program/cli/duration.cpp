#include "cli/duration.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "tailwatch/detector/words.hpp"

namespace tailwatch::cli {

double parse_duration(std::string_view text, std::string_view option) {
  if (const std::optional<double> seconds = tailwatch::parse_duration(text)) return *seconds;
  throw UsageError(
      fmt::format("{}: '{}' is not a duration such as 100ms, 30s, 5m, 12h, 30d or 1y", option, text));
}

}  // namespace tailwatch::cli
