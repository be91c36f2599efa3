#pragma once

#include <string_view>

namespace tailwatch::cli {

/// Seconds from text such as "30d", "1.5h" or "100ms". Throws UsageError, naming `option`.
double parse_duration(std::string_view text, std::string_view option);

}  // namespace tailwatch::cli
