#include "table/line_shape.hpp"

#include <fast_float/fast_float.h>

#include <cstring>
#include <set>

#include "table/text.hpp"

namespace tailwatch::table {
namespace {

/// Names are mostly too short for a call of memcmp to pay.
bool same_bytes(const char* a, const char* b, std::size_t size) {
  const auto same_ends = [&]<std::size_t Width>() {
    return std::memcmp(a, b, Width) == 0 && std::memcmp(a + size - Width, b + size - Width, Width) == 0;
  };
  if (size > 16) return std::memcmp(a, b, size) == 0;
  if (size >= 8) return same_ends.operator()<8>();
  if (size >= 4) return same_ends.operator()<4>();
  return size >= 2 ? same_ends.operator()<2>() : size == 0 || *a == *b;
}

// Each of these returns the end of what it read, or null. A line feed always lies before `end`.

const char* shaped_digits(const char* at, Cell& cell) {
  static constexpr ByteSet numeric("0123456789.eE+-");
  const char* const first = at;
  at += *at == '-';
  if (!is_digit(*at)) return nullptr;
  while (numeric.has(*at)) ++at;
  cell.text = {first, at};
  return is_digit(at[-1]) && at - first <= 32 ? at : nullptr;
}

/// A number as JSON writes it.
const char* shaped_number(const char* at, const char* end, Cell& cell) {
  const bool negative = *at == '-';
  at += negative;
  if (!is_digit(*at) || (*at == '0' && is_digit(at[1]))) return nullptr;
  double size = 0;
  auto read = fast_float::from_chars(at, end, size, fast_float::chars_format::fixed);
  if (!is_digit(read.ptr[-1])) return nullptr;
  if (lower(*read.ptr) == 'e') read = fast_float::from_chars(at, end, size);
  cell.number = size * (1 - 2 * negative);
  return read.ec == std::errc{} && std::isfinite(size) ? read.ptr : nullptr;
}

const char* shaped_word(const char* at, const char* end, Cell& cell) {
  const std::string_view rest(at, end);
  if (*at == '"') {
    const char* const first = ++at;
    while (*at != '"' && *at != '\\' && static_cast<unsigned char>(*at) >= ' ') ++at;
    cell.text = trim({first, at});
    return *at == '"' ? at + 1 : nullptr;
  }
  cell.number = *at == 't';
  return rest.starts_with("true") ? at + 4 : rest.starts_with("false") ? at + 5 : nullptr;
}

const char* shaped_json(const char* at, const char* end, Cell& cell, bool convert) {
  if (*at == 'n') return std::string_view(at, end).starts_with("null") ? at + 4 : nullptr;
  if (*at == '"' || *at > '9') return shaped_word(at, end, cell);
  if (!convert) return shaped_digits(at, cell);
  const char* const after = shaped_number(at, end, cell);
  if (after == nullptr || std::abs(cell.number) < 0x1p53) return after;
  // A count of nanoseconds keeps its digits.
  cell.text = {at, after};
  return cell.number > 0x1p53 && cell.number < 0x1p63 && std::ranges::all_of(cell.text, is_digit) ? after
                                                                                                  : nullptr;
}

}  // namespace

const char* LineShape::read_value(Slot slot, const char* at, const char* end, Cell& cell, bool convert) {
  static constexpr ByteSet ends_tag(", \\\n");
  const char* const first = at;
  switch (slot) {
    case Slot::json_value:
      return shaped_json(at, end, cell, convert);
    case Slot::field:
      if (*at == '"' || *at > '9') return shaped_word(at, end, cell);
      at = convert ? shaped_number(at, end, cell) : shaped_digits(at, cell);
      return at == nullptr ? at : at + (*at == 'i' || *at == 'u');
    case Slot::measurement:
      if (!is_letter(*at)) return nullptr;
      [[fallthrough]];
    case Slot::tag:
      while (!ends_tag.has(*at)) ++at;
      cell.text = trim({first, at});
      return at;
    case Slot::timestamp:
      while (is_digit(*at)) ++at;
      cell.text = {first, at};
      return at == first ? nullptr : at;
    case Slot::pair_value:
      return shaped_digits(at, cell);
  }
  return nullptr;
}

// Flattened, so that the number parser is inlined into the loop.
[[gnu::flatten]] std::size_t LineShape::read(std::string_view lines, Cell* cells, bool convert) const {
  const char *at = lines.data(), *fixed = fixed_.data();
  const char* const end = at + lines.size();
  // Only the last fixed text holds a line feed, so a match cannot run past the line.
  const auto pass = [&](std::size_t size) {
    if (static_cast<std::size_t>(end - at) < size || !same_bytes(at, fixed, size)) return false;
    at += size;
    fixed += size;
    return true;
  };
  for (const Step& step : steps_) {
    if (!pass(step.before)) return 0;
    at = read_value(step.slot, at, end, cells[step.place], convert);
    if (at == nullptr) return 0;
  }
  const auto rest = static_cast<std::size_t>(fixed_.data() + fixed_.size() - fixed);
  return pass(rest) ? static_cast<std::size_t>(at - lines.data()) : 0;
}

std::vector<LineShape::Found> LineShape::find_values(Form form, std::string_view line) {
  std::vector<Found> found;
  std::size_t at = 0;
  const auto take = [&](Slot slot) {
    Cell cell;
    const char* const after = read_value(slot, line.data() + at, line.data() + line.size(), cell, false);
    if (after == nullptr) return false;
    found.push_back({at, static_cast<std::size_t>(after - line.data()), slot});
    at = found.back().end;
    return true;
  };
  if (form == Form::json_lines) {
    while ((at = line.find_first_not_of("{}[]:, \t\r\n", at)) != line.npos) {
      if (take(Slot::json_value)) {
        if (line[std::min(line.find_first_not_of(" \t", at), line.size() - 1)] == ':') found.pop_back();
        continue;
      }
      // Python writes the letters of a name that lie outside ASCII as escapes.
      if (line[at] != '"') return {};
      for (++at; at < line.size() && line[at] != '"';) at += line[at] == '\\' ? 2U : 1U;
      ++at;
    }
  } else if (form == Form::pairs) {
    while ((at = line.find_first_of(":=", at)) != line.npos) {
      at = line.find_first_not_of(" \t", at + 1);
      if (!take(Slot::pair_value)) return {};
    }
  } else {
    if (line.find('\\') != line.npos || !take(Slot::measurement)) return {};
    const auto take_named = [&](Slot slot) {
      at = line.find('=', at);
      return at++ != line.npos && take(slot);
    };
    while (line[at] == ',') {
      if (!take_named(Slot::tag)) return {};
    }
    do {
      if (!take_named(Slot::field)) return {};
    } while (line[at] == ',');
    at = line.find_first_not_of(' ', at);
    take(Slot::timestamp);
  }
  return found;
}

std::optional<LineShape> LineShape::learn(Form form, std::string_view line,
                                          std::span<const std::size_t> places, const Record& record) {
  const std::vector<Found> values = find_values(form, line);
  if (values.empty() || values.size() != places.size()) return std::nullopt;
  if (std::set(places.begin(), places.end()).size() < places.size()) return std::nullopt;
  LineShape shape;
  std::size_t from = 0;
  for (const Found& value : values) {
    shape.fixed_ += line.substr(from, value.begin - from);
    shape.steps_.push_back({value.begin - from, places[shape.steps_.size()], value.slot});
    from = value.end;
  }
  shape.fixed_ += line.substr(from);

  std::vector<Cell> cells(record.cells.size());
  const auto same = [](const Cell& a, const Cell& b) {
    return a.text == b.text && (a.number == b.number || (!a.is_number() && !b.is_number()));
  };
  const bool agrees =
      shape.read(line, cells.data(), true) != 0 && std::ranges::equal(cells, record.cells, same);
  return agrees ? std::optional(std::move(shape)) : std::nullopt;
}

}  // namespace tailwatch::table
