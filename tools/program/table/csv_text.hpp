#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tailwatch::table {

/// Users' text as one CSV cell, quoted where it must be. Text that a spreadsheet would run as a formula gets
/// a leading apostrophe, which the reader takes off again. Numbers are left as they are.
std::string csv_text(std::string_view text);

/// The cells as one line, with its line break.
std::string csv_line(std::span<const std::string> cells);

/// Takes off the apostrophe that `csv_text` put on.
std::string_view without_formula_guard(std::string_view text);

}  // namespace tailwatch::table
