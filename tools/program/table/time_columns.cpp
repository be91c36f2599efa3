#include "table/time_columns.hpp"

#include <fmt/format.h>

#include <array>

#include "cli/console.hpp"
#include "table/date_order.hpp"
#include "table/names.hpp"
#include "table/text.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {
namespace {

constexpr std::int64_t one_second = 1'000'000'000;

Time in_any_order(std::string_view text) {
  const Time time = parse_time(text, DateOrder::day_first);
  return time ? time : parse_time(text);
}

/// Whether `test` holds for most of a column's first cells. It is given each cell's row.
template <class Test>
bool mostly(const ColumnSample& column, Test test) {
  std::size_t tried = 0, passed = 0;
  for (std::size_t row = 0; row < column.cells.size() && tried < 50; ++row) {
    if (column.cells[row].empty()) continue;
    ++tried;
    passed += static_cast<bool>(test(row));
  }
  return passed > 0 && 2 * passed >= tried;
}

double middle_number(const ColumnSample& column) { return column.numbers[column.numbers.size() / 2]; }

bool names_date(std::string_view name) {
  return std::ranges::any_of(
      words_of(name), [](const std::string& word) { return is_one_of(word, {"date", "datum", "datetime"}); });
}

/// Digits run together: 20240305143000, or 20240305 under a name that says date.
bool holds_compact_dates(const Column& column, const ColumnSample& sample) {
  return time_hint(column.name) == Hint::strong && mostly(sample, [&](std::size_t row) {
           const std::string& cell = sample.cells[row];
           return (cell.starts_with("19") || cell.starts_with("20")) &&
                  (cell.size() > 8 || names_date(column.name)) && parse_time(cell);
         });
}

/// How well a column would serve as the time; 0 if not at all.
int time_score(const Column& column, const ColumnSample& sample, bool first, const Options& options) {
  const Hint hint = column.named ? time_hint(column.name) : Hint::none;
  const int by_name = hint == Hint::strong ? 3 : hint == Hint::weak ? 1 : 0;
  const bool varies = sample.distinct() > 1;
  const auto formatted = [&](std::size_t row) {
    return parse_formatted_time(sample.cells[row], options.time_format);
  };
  if (!options.time_format.empty()) return mostly(sample, formatted) ? 1 + by_name : 0;

  if (holds_written_times(sample) || holds_compact_dates(column, sample)) {
    const auto dated = [&](std::size_t row) {
      return in_any_order(sample.cells[row]).kind != Time::Kind::elapsed;
    };
    if (by_name == 0 && !varies && !first && sample.filled() >= rows_to_trust_a_trend && column.named)
      return 0;
    return (mostly(sample, dated) ? 20 : 10) + by_name + (varies ? 2 : 0);
  }
  if (!sample.is_numeric()) return 0;
  const bool trusted = sample.numbers.size() >= rows_to_trust_a_trend;
  const bool ordered = sample.falling() <= 0.05 && (varies || !trusted);
  if (epoch_unit(middle_number(sample)) != 0) {
    if (by_name > 0 || (trusted && ordered && (first || sample.ticks()))) return 15 + by_name;
  }
  if (hint == Hint::strong) return 5;
  // "t" is time and "T" temperature, unless the numbers say otherwise.
  const std::vector<std::string> words = words_of(column.name);
  const bool short_form =
      hint == Hint::weak && is_one_of(words[0], {"t", "ts", "elapsed", "uptime", "ms", "seconds", "sec"});
  if (!short_form || !ordered) return 0;
  return column.name == "T" ? (trusted && first && sample.ticks() ? 2 : 0) : (trusted || first ? 3 : 0);
}

std::vector<std::size_t> calendar_columns(const Records& records, const std::vector<bool>& free) {
  const std::array<std::array<std::string_view, 3>, 6> names{{{"year", "yyyy", "yy"},
                                                              {"month", "mo", "mm"},
                                                              {"day", "dy", "dd"},
                                                              {"hour", "hr", "hh"},
                                                              {"minute", "min", "mm"},
                                                              {"second", "sec", "ss"}}};
  std::vector<std::size_t> places;
  for (const auto& spellings : names) {
    const auto fits = [&](std::size_t place) {
      return free[place] && std::ranges::count(places, place) == 0 &&
             is_one_of(records.columns()[place].name, {spellings[0], spellings[1], spellings[2]});
    };
    std::size_t i = 0;
    while (i < free.size() && !fits(i)) ++i;
    if (i == free.size()) break;
    places.push_back(i);
  }
  if (places.size() < 3) places.clear();
  return places;
}

/// Adds the column that holds the time of day of a date, or the date of a time of day.
void find_other_half(const Records& records, const Sample& sample, const std::vector<bool>& free,
                     TimeColumns& time) {
  const std::size_t own = time.places[0];
  std::vector<std::size_t> others{own + 1, own - 1};
  for (std::size_t i = 0; i < free.size(); ++i) {
    if (time_hint(records.columns()[i].name) == Hint::strong) others.push_back(i);
  }
  for (const std::size_t other : others) {
    if (other >= free.size() || other == own || !free[other]) continue;
    if (sample.columns[other].is_numeric() && time_hint(records.columns()[other].name) != Hint::strong)
      continue;
    for (const auto& [date, clock] : {std::pair(own, other), std::pair(other, own)}) {
      const std::vector<std::string>& dates = sample.columns[date].cells;
      const std::vector<std::string>& clocks = sample.columns[clock].cells;
      const auto joins = [&](std::size_t row) {
        return row < dates.size() && !dates[row].empty() && dates[row].find(':') == std::string::npos &&
               in_any_order(dates[row] + ' ' + clocks[row]);
      };
      if (!mostly(sample.columns[clock], joins)) continue;
      time.places = {date, clock};
      return;
    }
  }
}

/// A count of days whose step is one that loggers use; as seconds, it would be an odd rate above 20 Hz.
bool steps_as_days(const std::vector<double>& numbers) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    if (numbers[i] != numbers[i - 1]) steps.push_back(86'400 * std::abs(numbers[i] - numbers[i - 1]));
  }
  std::erase_if(steps, [](double step) { return !std::isfinite(step); });
  if (steps.empty()) return false;
  std::ranges::sort(steps);
  return std::ranges::any_of(
      std::array{1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1200, 1800, 3600},
      [&](int period) { return std::abs(steps[steps.size() / 2] / period - 1) < 0.015; });
}

void settle_count(const Column& column, const ColumnSample& sample, const Options& options, TimeColumns& time,
                  Summary& summary) {
  const double middle = middle_number(sample);
  time.unit = time_unit(options.time_unit);
  for (const std::string& said : {column.name, column.unit, sample.notation.unit}) {
    if (time.unit == 0) time.unit = time_unit(said);
  }
  const std::int64_t epoch = epoch_unit(middle);
  if (epoch != 0 && (time.unit == 0 || time.unit == epoch)) {
    time.unit = epoch;
    time.counted = Time::Kind::zoned;
  } else if (time.unit == 0 && middle > 32'874 && middle < 73'051 &&
             (names_date(column.name) || steps_as_days(sample.numbers))) {
    // A spreadsheet's days since 1899-12-30.
    time.unit = 86'400 * one_second;
    time.origin = -25'569 * time.unit;
    time.counted = Time::Kind::local;
  } else if (time.unit == 0) {
    time.unit = one_second;
    // Whole steps of more than one are as likely to be milliseconds, and the false-alarm rate rests on them.
    const double span = sample.numbers.back() - sample.numbers.front();
    const bool doubtful = sample.is_whole() && span >= 2 * static_cast<double>(sample.numbers.size());
    (doubtful ? summary.warnings : summary.notes)
        .push_back(fmt::format("\"{}\" is taken to be in seconds; --time-unit changes that", column.name));
  }
}

/// "Date Time, GMT-07:00" or "time (UTC)".
std::optional<std::int16_t> offset_in_name(std::string_view name) {
  for (std::size_t at = 0; at + 3 <= name.size(); ++at) {
    if (!is_one_of(name.substr(at, 3), {"utc", "gmt"})) continue;
    std::string zone;
    for (const char c : name.substr(at + 3, name.find_first_not_of("+-: 0123456789", at + 3) - at - 3)) {
      if (c != ' ') zone += c;
    }
    return parse_time("2000-01-01 00:00 UTC" + zone).offset_minutes;
  }
  return std::nullopt;
}

}  // namespace

std::string_view TimeColumns::text(const Record& record, std::string& joined) const {
  if (places.size() == 1 && !(record[places[0]].is_number() && record[places[0]].text.empty())) {
    return record[places[0]].text;
  }
  joined.clear();
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Cell cell = record[places[i]];
    if (i > 0) joined += places.size() == 2 ? ' ' : "--- ::"[i];
    joined += cell.is_number() && cell.text.empty() ? fmt::format("{}", cell.number) : std::string(cell.text);
  }
  if (places.size() == 4) joined += ":00";
  return trim(joined);
}

Time TimeColumns::read(std::string_view text) const {
  Time time = !format.empty() ? parse_formatted_time(text, format)
              : unit == 0 ? parse_time(text, order)
                          : counted_time(trim(text.substr(0, text.size() - unit_after_number(text).size())),
                                         unit, counted);
  if (origin != 0 && time) {
    // A spreadsheet's fraction of a day is good to about a millisecond.
    if (time.nanoseconds < 0) return {};
    time.nanoseconds = (time.nanoseconds + origin + 500'000) / 1'000'000 * 1'000'000;
  }
  if (time.kind != Time::Kind::local || !offset_minutes) return time;
  return {time.nanoseconds - *offset_minutes * 60 * one_second, *offset_minutes, Time::Kind::zoned};
}

Time TimeColumns::read(const Record& record) const {
  if (places.empty()) return {};
  const Cell first = record[places[0]];
  if (unit != 0 && origin == 0 && first.text.empty()) return counted_time(first.number, unit, counted);
  std::string joined;
  return read(text(record, joined));
}

bool holds_written_times(const ColumnSample& column) {
  return !column.is_numeric() &&
         mostly(column, [&](std::size_t row) { return in_any_order(column.cells[row]); });
}

TimeColumns find_time(Records& records, const Sample& sample, const std::vector<bool>& free,
                      std::optional<std::size_t> chosen, const Options& options, Summary& summary) {
  TimeColumns time;
  time.format = options.time_format;
  if (!chosen) {
    int best = 0;
    for (std::size_t i = 0; i < free.size(); ++i) {
      const int score = free[i] ? time_score(records.columns()[i], sample.columns[i], i == 0, options) : 0;
      if (score > best) chosen = i, best = score;
    }
    if (best < 15) time.places = calendar_columns(records, free);
    if (best < 15 && !time.places.empty()) {
      time.order = DateOrder::year_first;
      return time;
    }
  }
  if (!chosen) {
    if (time.format.empty()) return time;
    throw DataError(fmt::format("no column of {} fits --time-format", records.lines().input().name()));
  }
  time.places = {*chosen};
  const Column& column = records.columns()[*chosen];
  const ColumnSample& cells = sample.columns[*chosen];
  time.offset_minutes = offset_in_name(column.name);
  if (!time.format.empty()) return time;
  if (cells.is_numeric() && !holds_compact_dates(column, cells)) {
    settle_count(column, cells, options, time, summary);
    return time;
  }
  if (cells.filled() > 0 && !cells.is_numeric() && !holds_written_times(cells)) {
    throw DataError(
        fmt::format("{}: column \"{}\" does not hold times in a known form; describe it with --time-format",
                    records.lines().input().name(), printable(column.name)));
  }
  find_other_half(records, sample, free, time);
  if (!time.offset_minutes) time.offset_minutes = offset_in_name(records.columns()[time.places.back()].name);
  time.order = options.date_order.empty()    ? find_date_order(records, time)
               : options.date_order == "dmy" ? DateOrder::day_first
               : options.date_order == "mdy" ? DateOrder::month_first
                                             : DateOrder::year_first;
  if (time.order != DateOrder::unknown) {
    const std::array parts{"", "day", "month", "year"};
    summary.notes.push_back(
        fmt::format("dates have the {} first", parts[static_cast<std::size_t>(time.order)]));
  }
  return time;
}

}  // namespace tailwatch::table
