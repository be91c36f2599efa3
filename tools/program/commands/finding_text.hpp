#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>

#include "tailwatch/fit/diagnostics.hpp"

namespace tailwatch::commands {

/// "31% (24% to 39%)".
inline std::string share_text(const fit::Estimate& share) {
  return fmt::format("{:.0f}% ({:.0f}% to {:.0f}%)", 100 * share.value, 100 * share.low, 100 * share.high);
}

inline double rounded_estimate(double value) { return std::round(value * 100) / 100; }

}  // namespace tailwatch::commands
