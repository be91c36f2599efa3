#include "table/line_protocol.hpp"

#include "table/limits.hpp"
#include "table/number.hpp"
#include "table/text.hpp"

namespace tailwatch::table {
namespace {

/// Takes text up to the first of `Ends` that has no backslash before it. `unescaped` is scratch.
/// "\=" is an escape only in a tag's value, and where "=" ends the text.
template <char... Ends>
std::string_view take_until(std::string_view& rest, std::string& unescaped, bool tag_value = false) {
  const auto ends = [](char c) { return ((c == Ends) || ...); };
  std::size_t size = 0;
  while (size < rest.size() && !ends(rest[size]) && rest[size] != '\\') ++size;
  std::string_view taken = rest.substr(0, size);
  if (size < rest.size() && rest[size] == '\\') {
    unescaped = taken;
    for (; size < rest.size() && !ends(rest[size]); ++size) {
      const char next = size + 1 < rest.size() ? rest[size + 1] : '\0';
      if (rest[size] == '\\' && (ends(next) || next == '\\' || (tag_value && next == '='))) ++size;
      unescaped += rest[size];
    }
    taken = unescaped;
  }
  rest.remove_prefix(size);
  return taken;
}

bool take_mark(std::string_view& rest, char mark) {
  if (!rest.starts_with(mark)) return false;
  rest.remove_prefix(1);
  return true;
}

std::optional<double> field_number(std::string_view text) {
  if (const std::optional<double> number = parse_number(text)) return number;
  if (is_one_of(text, {"t", "true"})) return 1;
  if (is_one_of(text, {"f", "false"})) return 0;
  if (!text.ends_with('i') && !text.ends_with('u')) return std::nullopt;
  return parse_number(text.substr(0, text.size() - 1));
}

}  // namespace

const char* LineProtocolParser::parse(std::string_view line, Fields& fields) {
  fields.clear();
  std::string_view rest = trim(line);
  const std::string_view measurement = take_until<',', ' '>(rest, value_);
  if (measurement.empty() || measurement.starts_with('#')) return "it has no measurement";
  fields.add("_measurement", {measurement}, true);

  std::size_t count = 0;
  while (take_mark(rest, ',')) {
    const std::string_view key = take_until<',', ' ', '='>(rest, key_);
    if (key.empty() || !take_mark(rest, '=')) return "a tag is not written as name=value";
    if (++count > max_columns) return "it has more than 16,384 fields";
    fields.add(key, {take_until<',', ' '>(rest, value_, true)}, true);
  }
  rest = trim(rest);
  do {
    const std::string_view key = take_until<',', ' ', '='>(rest, key_);
    if (key.empty() || !take_mark(rest, '=')) return "a field is not written as name=value";
    if (++count > max_columns) return "it has more than 16,384 fields";
    if (take_mark(rest, '"')) {
      fields.add(key, {take_until<'"'>(rest, value_)});
      if (!take_mark(rest, '"')) return "a quote is not closed";
    } else if (const std::optional<double> number = field_number(take_until<',', ' '>(rest, value_))) {
      fields.add(key, {{}, *number});
    } else {
      return "a field is not a number, a boolean or quoted text";
    }
  } while (take_mark(rest, ','));

  rest = trim(rest);
  if (rest.empty()) return nullptr;
  const std::string_view digits = rest.substr(rest.starts_with('-') ? 1 : 0);
  if (digits.empty() || !std::ranges::all_of(digits, is_digit)) return "the timestamp is not an integer";
  fields.add("time", {rest});
  return nullptr;
}

}  // namespace tailwatch::table
