#include "table/csv_text.hpp"

#include "table/number.hpp"

namespace tailwatch::table {
namespace {

/// Apostrophes are looked past, so that guarding text and taking the guard off always gives it back.
bool starts_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != text.npos && std::string_view("=+-@\t\r").find(text[first]) != text.npos;
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string cell = starts_formula(text) && !parse_number(text) ? "'" : "";
  // Spreadsheets in some countries split at semicolons, whatever else the line holds.
  const bool quoted = text.find_first_of(",;\t\"\r\n") != text.npos;
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return quoted ? '"' + cell + '"' : cell;
}

std::string csv_line(std::span<const std::string> cells) {
  std::string line;
  for (const std::string& cell : cells) line += (&cell == cells.data() ? "" : ",") + csv_text(cell);
  return line + '\n';
}

std::string_view without_formula_guard(std::string_view text) {
  return text.starts_with('\'') && starts_formula(text) ? text.substr(1) : text;
}

}  // namespace tailwatch::table
