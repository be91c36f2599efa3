#include "table/clean_rows.hpp"

#include <fast_float/fast_float.h>

#include "table/text.hpp"

namespace tailwatch::table {

CleanRows::CleanRows(const Plan& plan, std::span<const std::size_t> text_places, char separator)
    : plan_(plan),
      separator_(separator),
      usable_(separator != '\0' && plan.time.places.size() <= 2),
      iso_times_(plan.time.places.size() == 1 && plan.time.unit == 0 && plan.time.format.empty() &&
                 !plan.time.offset_minutes && separator != ' '),
      actions_(plan.notations.size()),
      texts_(text_places.size()) {
  const auto assign = [&](std::span<const std::size_t> places, Step step) {
    for (std::uint32_t slot = 0; slot < places.size(); ++slot) {
      Action& action = actions_[places[slot]];
      const char mark = plan.notations[places[slot]].decimal_mark;
      usable_ &= action.step == Step::skip && (step != Step::number || mark != separator);
      action = {step, mark, slot, plan.notations[places[slot]].doubtful_up_to};
    }
  };
  assign(plan.values, Step::number);
  assign(plan.time.places, Step::time);
  assign(text_places, Step::text);
}

const char* CleanRows::read_other(const char* at, const char* end, std::string_view& text) const {
  const bool quoted = *at == '"';
  const char* const first = at + quoted;
  const char stop = quoted ? '"' : separator_;
  for (at = first; at != end && *at != stop; ++at) {
    if (*at == '\n' || *at == '\r') break;
    if (*at == '"' || *at == '>' || (*at == '\t' && separator_ == ' ')) return nullptr;
  }
  if (quoted && *at != '"') return nullptr;
  text = {first, at};
  return at + quoted;
}

// Flattened, so that the number parser is inlined into the loop.
[[gnu::flatten]] const char* CleanRows::read_row(const char* at, const char* end, double* values,
                                                 Time& time) {
  if (*at == '#') return nullptr;
  const char separator = separator_;
  bool has_content = false;
  time_parts_[0] = {};
  const Action* const last = &actions_.back();
  for (const Action* action = actions_.data();; ++action) {
    while (*at == ' ') ++at;
    if (action->step == Step::number) [[likely]] {
      const bool quoted = *at == '"';
      at += quoted;
      // The sign is taken off without a branch, since on noise around zero no branch could predict it.
      const bool negative = *at == '-';
      at += negative;
      if (*at == '-') return nullptr;
      double value = no_value;
      const auto read = fast_float::from_chars_advanced(
          at, end, value, fast_float::parse_options(fast_float::chars_format::general, action->decimal_mark));
      // An empty cell leaves both the value and the position as they were.
      if (read.ec == std::errc{}) at = read.ptr;
      if (value <= action->doubtful_up_to && value >= 1) return nullptr;
      value *= 1 - 2 * negative;
      if (quoted && *at++ != '"') return nullptr;
      if (plan_.missing.has(value)) return nullptr;
      has_content |= !std::isnan(value);
      values[action->slot] = value;
    } else if (const char* after =
                   action->step == Step::time && iso_times_ ? parse_iso_time(at, end, time) : nullptr;
               after != nullptr && (*after == separator || *after == '\n')) {
      at = after;
      has_content = true;
    } else {
      std::string_view text;
      at = read_other(at, end, text);
      if (at == nullptr) return nullptr;
      if (action->step == Step::time) time_parts_[action->slot] = trim(text);
      if (action->step == Step::text) {
        text = texts_[action->slot] = trim(text);
        if (text.starts_with('\'') || (!text.empty() && plan_.missing.has(text))) return nullptr;
      }
      // "Total" in a column of text may mark a line that is no sample.
      if (action->step != Step::time && plan_.time.places.empty() && text.size() >= 5 &&
          is_one_of(trim(text).substr(0, 5), {"total", "grand"})) {
        return nullptr;
      }
    }
    if (action == last) break;
    if (*at++ != separator) return nullptr;
  }
  if (plan_.time.places.size() == 2) {
    joined_.assign(time_parts_[0]).append(1, ' ').append(time_parts_[1]);
    time = plan_.time.read(trim(joined_));
    if (!time) return nullptr;
  } else if (!time_parts_[0].empty() || (!time && !plan_.time.places.empty())) {
    time = plan_.time.read(time_parts_[0]);
    if (!time) return nullptr;
  }
  while (*at == separator || *at == ' ' || *at == '\r') ++at;
  return *at == '\n' && (has_content || time) ? at + 1 : nullptr;
}

bool CleanRows::read(Lines& lines, Batch& batch) {
  if (!usable_) return false;
  const std::string_view block = lines.block();
  const char* const end = block.data() + block.size();
  const std::size_t width = plan_.values.size();
  const char* at = block.data();
  std::uint64_t line = lines.number();
  while (at != end && !batch.full(width)) {
    Time time;
    const char* const after = read_row(at, end, batch.next_values(width), time);
    if (after == nullptr) break;
    at = after;
    batch.rows.push_back({time, ++line});
    for (const std::string_view text : texts_) batch.add_text(text);
  }
  lines.consume(static_cast<std::size_t>(at - block.data()), line - lines.number());
  return at != block.data();
}

}  // namespace tailwatch::table
