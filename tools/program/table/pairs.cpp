#include "table/pairs.hpp"

#include "table/limits.hpp"
#include "table/notation.hpp"
#include "table/text.hpp"
#include "table/time_text.hpp"

namespace tailwatch::table {
namespace {

std::string_view without_any(std::string_view text, std::string_view marks) {
  const std::size_t first = text.find_first_not_of(marks);
  if (first == text.npos) return {};
  return trim(text.substr(first, text.find_last_not_of(marks) - first + 1));
}

/// Of a reading given in two units, as in "23.0°C 73.4°F", the first.
std::string_view first_reading(std::string_view value) {
  for (std::size_t at = 1; at + 1 < std::min<std::size_t>(value.size(), 32); ++at) {
    if (value[at] != ' ' || !(is_digit(value[at + 1]) || value[at + 1] == '-')) continue;
    const bool both_have_units =
        !unit_after_number(value.substr(0, at)).empty() && !unit_after_number(value.substr(at + 1)).empty();
    return both_have_units ? trim(value.substr(0, at)) : value;
  }
  return value;
}

bool parts_pairs(char c) { return c == '\t' || c == ',' || c == ';' || c == '|' || c == '>'; }

/// Where the name that ends `text` begins; npos if it ends in none. `text` begins where a value or a line
/// does.
std::size_t name_start(std::string_view text, bool after_pair) {
  std::size_t start = text.size();
  while (start > 0 && text[start - 1] == ' ') --start;
  const std::size_t end = start;
  while (start > 0 && text[start - 1] != ' ' && !parts_pairs(text[start - 1])) --start;
  if (start == end || (start == 0 && after_pair)) return text.npos;
  if (is_digit(text[start]) || text[start] == '-' || text[start] == '+') return text.npos;
  if (start + 1 < end && text[start] == '[' && is_digit(text[start + 1])) return text.npos;
  // A name may have several words, if nothing else stands between it and the last separator.
  std::size_t wide = start;
  while (wide > 0 && !parts_pairs(text[wide - 1]) && !is_digit(text[wide - 1])) --wide;
  return (wide == 0 ? !after_pair : parts_pairs(text[wide - 1])) ? wide : start;
}

}  // namespace

const char* parse_pairs(std::string_view line, Fields& fields) {
  fields.clear();
  constexpr std::string_view padding = " \t,;|>\"";
  std::string_view name;
  std::size_t value_start = 0, marks = 0;
  for (std::size_t mark = 0; (mark = line.find_first_of(":=", mark)) != line.npos; ++mark) {
    if (++marks > max_columns || mark - value_start > max_name_bytes) return "it is too long";
    const std::string_view before = line.substr(value_start, mark - value_start);
    const std::size_t start = name_start(before, !name.empty());
    if (start == before.npos) continue;
    if (!name.empty()) {
      fields.add(name, {first_reading(without_any(before.substr(0, start), padding))});
    } else if (const std::string_view stamp = without_any(before.substr(0, start), " \t,;|>-[]");
               !stamp.empty()) {
      if (!parse_time(stamp, DateOrder::day_first) && !parse_time(stamp))
        return "it does not begin with a name";
      fields.add("time", {stamp});
    }
    name = without_any(before.substr(start), padding);
    if (name.empty()) return "a value has no name";
    value_start = mark + 1;
  }
  if (name.empty()) return "it has no name:value pair";
  fields.add(name, {first_reading(without_any(line.substr(value_start), padding))});
  return nullptr;
}

}  // namespace tailwatch::table
