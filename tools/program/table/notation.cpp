#include "table/notation.hpp"

#include <array>
#include <ranges>

#include "table/number.hpp"
#include "table/text.hpp"

namespace tailwatch::table {
namespace {

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// Reads a number whose whole part is in groups of three, parted by the other mark, a space or an apostrophe.
std::optional<double> parse_grouped(std::string_view text, char decimal_mark) {
  std::string plain;
  const auto take_digits = [&] {
    const auto count = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    plain += text.substr(0, count);
    text.remove_prefix(count);
    return count;
  };
  const auto take_separator = [&] {
    const std::string_view mark = decimal_mark == '.' ? "," : ".";
    for (const std::string_view each :
         std::initializer_list<std::string_view>{mark, " ", "'", "\u00a0", "\u202f"}) {
      if (!text.starts_with(each)) continue;
      text.remove_prefix(each.size());
      return true;
    }
    return false;
  };
  if (text.starts_with('-') || text.starts_with('+')) plain += text.front(), text.remove_prefix(1);
  if (text.starts_with('0')) return std::nullopt;
  if (const std::size_t first = take_digits(); first == 0 || first > 3) return std::nullopt;
  while (take_separator()) {
    if (take_digits() != 3) return std::nullopt;
  }
  return parse_number(plain.append(text), decimal_mark);
}

std::optional<double> parse_switch(std::string_view text) {
  if (is_one_of(text, {"true", "on", "yes"})) return 1;
  return is_one_of(text, {"false", "off", "no"}) ? std::optional(0.0) : std::nullopt;
}

/// The "5" of "−5", "(5)" or "5-"; otherwise empty.
std::string_view size_of_negative(std::string_view text) {
  constexpr std::string_view minus = "\u2212";
  const std::string_view size = text.starts_with(minus) ? text.substr(minus.size())
                                : text.starts_with('(') && text.ends_with(')')
                                    ? text.substr(1, text.size() - 2)
                                : text.ends_with('-') ? text.substr(0, text.size() - 1)
                                                      : "";
  return !size.empty() && is_digit(size.front()) ? size : "";
}

}  // namespace

Missing::Missing(const std::vector<std::string>& spellings) : texts_(spellings) {
  for (const std::string& spelling : spellings) {
    if (const std::optional<double> number = Notation{}.read(spelling)) numbers_.push_back(*number);
  }
}

bool Missing::has(std::string_view text) const {
  if (text.empty() || std::ranges::find(texts_, text) != texts_.end()) return true;
  static constexpr ByteSet first_bytes("nNuUmM-#<\\?.\xe2");
  if (is_digit(text.back()) || !first_bytes.has(text.front())) return false;
  static constexpr auto usual = std::to_array<std::string_view>(
      {"nan",  "-nan",        "na",      "n/a",       "n.a.",    "#n/a",    "<na>",   "nat",
       "null", "\\n",         "none",    "nil",       "-",       "--",      "---",    "?",
       ".",    "unavailable", "unknown", "undefined", "missing", "no data", "\u2013", "\u2014"});
  return std::ranges::any_of(usual, [&](std::string_view word) { return same_but_for_case(text, word); });
}

std::optional<double> Notation::read(std::string_view text) const {
  const auto unless_doubtful = [&](double number) {
    const bool doubted = std::abs(number) <= doubtful_up_to && text.find(decimal_mark) != text.npos &&
                         parse_grouped(trim(text), other_mark(decimal_mark));
    return doubted ? std::nullopt : std::optional(number);
  };
  if (const std::optional<double> number = parse_number(text, decimal_mark)) return unless_doubtful(*number);
  if (const std::string_view size = size_of_negative(text); !size.empty())
    return read('-' + std::string(size));
  if (!unit.empty() && text.ends_with(unit)) text = trim(text.substr(0, text.size() - unit.size()));
  if (const std::optional<double> number = parse_number(text, decimal_mark)) return unless_doubtful(*number);

  const std::optional<double> grouped = parse_grouped(text, decimal_mark);
  const std::optional<double> other = parse_number(text, other_mark(decimal_mark));
  if (grouped && other && !certain) return std::nullopt;
  return grouped ? grouped : other ? other : parse_switch(text);
}

std::optional<double> Notation::read(const Cell& cell, const Missing& missing) const {
  if (!cell.is_number() && missing.has(cell.text)) return no_value;
  const std::optional<double> number = cell.is_number() ? cell.number : read(cell.text);
  return number && missing.has(*number) ? no_value : number;
}

std::string_view unit_after_number(std::string_view text) {
  if (text.size() < 2 || (is_digit(text.back()) && is_digit(text[text.size() - 2]))) return {};
  const std::size_t digits = text.find_first_not_of("+-");
  if (digits == text.npos || !is_digit(text[digits])) return {};
  const std::size_t end = text.find_first_not_of("0123456789.,", digits);
  if (end == text.npos || !is_digit(text[end - 1])) return {};
  const std::string_view unit = trim(text.substr(end));
  if (unit.empty() || unit.size() > 12 || unit.starts_with('x')) return {};
  // A digit can only be the power at its end, as in "m/s2".
  const bool plain = unit.substr(0, unit.size() - 1).find_first_of("0123456789,;\t") == unit.npos;
  const bool starts_well =
      is_letter(unit.front()) || unit.front() == '%' || unit.front() == '*' || (unit.front() & 0x80) != 0;
  return plain && starts_well && !(unit.size() == 2 && lower(unit[0]) == 'e' && is_digit(unit[1])) ? unit
                                                                                                   : "";
}

bool looks_like_number(std::string_view text) {
  if (parse_number(text)) return true;
  if (text.empty() || text.back() == ',' || text.front() == ',') return false;
  const std::string unit(unit_after_number(text));
  return Notation{'.', true, unit}.read(text) || Notation{',', true, unit}.read(text);
}

void MarkEvidence::add(std::string_view text) {
  text = trim(text.substr(0, text.size() - unit_after_number(text).size()));
  if (!size_of_negative(text).empty()) text = size_of_negative(text);
  const auto read_by = [&](char mark) {
    const std::optional<double> plain = parse_number(text, mark);
    return plain ? plain : parse_grouped(text, mark);
  };
  const std::size_t mark = text.find_last_of(".,");
  const bool three_follow = mark != text.npos && text.size() == mark + 4;
  const char last = mark == text.npos ? '.' : text[mark];
  // The last mark can only group thousands if three digits follow it.
  const std::optional<double> as_decimal = read_by(last);
  const std::optional<double> as_grouped = three_follow ? read_by(other_mark(last)) : std::nullopt;
  if (as_decimal && as_grouped) {
    if (doubtful.empty() || last == ',') doubtful = text;
    least_doubtful_ = std::min(least_doubtful_, std::abs(*as_decimal));
    doubtful_negative_ |= *as_decimal < 0;
  } else if (as_decimal || as_grouped) {
    if (mark != text.npos) ++((as_decimal ? last : other_mark(last)) == '.' ? point : comma);
    three_decimals_ |= three_follow && as_decimal;
    const double number = as_decimal ? *as_decimal : *as_grouped;
    if (std::isnormal(number)) clear_.push_back(number);
  }
}

char MarkEvidence::doubtful_mark() const { return doubtful.empty() ? '\0' : doubtful[doubtful.size() - 4]; }

double MarkEvidence::doubtful_up_to() const {
  auto sizes = clear_ | std::views::transform([](double number) { return std::abs(number); }) |
               std::ranges::to<std::vector>();
  if (sizes.empty() || three_decimals_) return 0;
  const auto middle = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() / 2);
  std::ranges::nth_element(sizes, middle);
  // Fractions that are all doubtful, beside one whole number that may be a code, are a fixed format.
  const bool one_code = !doubtful.empty() && comma + point == 0 && signs_of_thousands() == 0;
  return one_code || *middle < 100 ? 0 : *middle / 100;
}

std::size_t MarkEvidence::signs_of_thousands() const {
  if (doubtful.empty() || point + comma > 0) return 0;
  double first = 0;
  for (const double number : clear_) {
    const double size = doubtful_negative_ ? std::abs(number) : number;
    if (size < 100 || size < 10 * least_doubtful_) continue;
    if (first != 0 && size != first) return 2;
    first = size;
  }
  return first == 0 ? 0 : 1;
}

}  // namespace tailwatch::table
