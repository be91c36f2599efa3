#pragma once

#include <string_view>

#include "table/fields.hpp"

namespace tailwatch::table {

/// Reads "name:value" or "name=value" pairs, as sketches print them for a serial plotter. Values stay text. A
/// time before the first pair becomes the field "time". Returns null, or why the line cannot be read.
const char* parse_pairs(std::string_view line, Fields& fields);

}  // namespace tailwatch::table
