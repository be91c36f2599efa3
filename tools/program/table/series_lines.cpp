#include "table/series_lines.hpp"

#include <fast_float/fast_float.h>

#include "table/split.hpp"
#include "table/text.hpp"

namespace tailwatch::table {

SeriesLines::SeriesLines(Records& records, const Plan& plan, SeriesSet& series)
    : records_(records),
      plan_(plan),
      series_(series),
      separator_(records.separator()),
      usable_(separator_ != '\0' && separator_ != ' ' && plan.values.size() == 1 &&
              plan.time.places.size() == 1 && !plan.stream && plan.extras.empty() &&
              plan.notations[plan.values[0]].decimal_mark != separator_),
      time_first_(usable_ && plan.time.places[0] < plan.values[0]) {}

const char* SeriesLines::read_time(const char* at, const char* end) {
  const auto ends_cell = [&](char c) { return c == separator_ || c == '"' || c == '\r' || c == '\n'; };
  const std::string_view rest(at, end);
  if (!time_ || !rest.starts_with(time_text_) || !ends_cell(at[time_text_.size()])) {
    time_text_.assign(at, std::find_if(at, end, ends_cell));
    time_ = plan_.time.read(time_text_);
  }
  return time_ ? at + time_text_.size() : nullptr;
}

const char* SeriesLines::read_value(const char* at, const char* end, Reading& reading, bool convert) const {
  const Notation& notation = reading.series->notation;
  const bool negative = *at == '-';
  at += negative;
  if (!is_digit(*at)) return nullptr;
  if (!convert) {
    while (is_digit(*at) || *at == notation.decimal_mark) ++at;
    return at;
  }
  double size = 0;
  const auto read = fast_float::from_chars_advanced(
      at, end, size, fast_float::parse_options(fast_float::chars_format::general, notation.decimal_mark));
  reading.value = size * (1 - 2 * negative);
  const bool doubtful = size <= notation.doubtful_up_to && size >= 1;
  return read.ec != std::errc{} || doubtful || plan_.missing.has(reading.value) ? nullptr : read.ptr;
}

// Flattened, so that the number parser is inlined.
[[gnu::flatten]] bool SeriesLines::read(Reading& reading, bool convert) {
  if (patterns_.empty() || records_.separator() == '\0') return false;
  const std::size_t group = series_.expected_group();
  if (group >= patterns_.size() || patterns_[group].after.empty()) return false;
  const Pattern& pattern = patterns_[group];
  const std::string_view block = records_.lines().block();
  if (block.empty()) return false;
  reading.series = series_.of(group).data();

  const char *at = block.data(), *const end = at + block.size();
  const auto pass = [&](const std::string& fixed) {
    // They are too short for a call of memcmp to pay. Only the last one holds a line feed.
    for (const char c : fixed) {
      if (*at++ != c) return false;
    }
    return true;
  };
  const auto take = [&](bool time) {
    at = time ? read_time(at, end) : read_value(at, end, reading, convert);
    return at != nullptr;
  };
  if (!(pass(pattern.before) && take(time_first_) && pass(pattern.between) && take(!time_first_) &&
        pass(pattern.after))) {
    return false;
  }
  reading.time = time_;
  series_.meet(group);
  records_.lines().consume(static_cast<std::size_t>(at - block.data()), 1);
  return true;
}

bool SeriesLines::next(Record& record) {
  if (usable_) {
    const std::string_view block = records_.lines().block();
    line_ = block.substr(0, block.find('\n') + 1);
  }
  return records_.next(record);
}

void SeriesLines::learn(const Record& record) {
  constexpr std::size_t longest_line = 1024;
  if (!usable_ || records_.separator() == '\0' || !record.problem.empty() ||
      record.line != records_.lines().number() || line_.size() > longest_line) {
    return;
  }
  patterns_.resize(std::max(patterns_.size(), series_.last_group() + 1));
  Pattern& pattern = patterns_[series_.last_group()];
  // Where another column changes on every line, learning each would only cost time.
  if (pattern.offers++ % 64 != 0 || std::ranges::count(line_, '"') % 2 != 0) return;

  std::vector<Cell> cells;
  Splitter splitter(separator_);
  splitter.split(std::string_view(line_).substr(0, line_.size() - 1), cells);
  const auto [low, high] = std::minmax(plan_.time.places[0], plan_.values[0]);
  if (high >= cells.size()) return;
  const std::string_view first = cells[low].text, second = cells[high].text;
  const char *const begin = line_.data(), *const end = begin + line_.size();
  // A cell that had to be unquoted lies elsewhere.
  const auto in_line = [&](std::string_view text) {
    return !text.empty() && !std::less()(text.data(), begin) && std::less()(text.data(), end);
  };
  if (!in_line(first) || !in_line(second)) return;
  pattern.before.assign(begin, first.data());
  pattern.between.assign(first.data() + first.size(), second.data());
  pattern.after.assign(second.data() + second.size(), end);
}

}  // namespace tailwatch::table
