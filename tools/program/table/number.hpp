#pragma once

#include <optional>
#include <string_view>

namespace tailwatch::table {

/// The whole text as a number, with any spaces around it and an optional "+". "nan" and "inf" are numbers.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

}  // namespace tailwatch::table
