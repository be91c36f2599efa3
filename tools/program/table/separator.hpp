#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "table/notation.hpp"

namespace tailwatch::table {

enum class CellKind : std::uint8_t { empty, missing, number, time, text };

CellKind kind_of(std::string_view text, const Missing& missing);

/// The separator that leaves the least of the rows unexplained as numbers and times.
char find_separator(std::span<const std::string> rows, bool decimal_comma);

}  // namespace tailwatch::table
