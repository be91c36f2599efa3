#include "table/date_order.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"
#include "table/text.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {
namespace {

struct OrderTrial {
  DateOrder order;
  Time last = {};
  std::size_t failures = 0;
  std::size_t midnights = 0;  ///< Changes of date that took less than a day.

  void add(std::string_view text) {
    constexpr std::int64_t day = 86'400'000'000'000;
    const Time time = parse_time(text, order);
    failures += !time;
    if (!time) return;
    midnights += last && time.nanoseconds / day != last.nanoseconds / day &&
                 std::abs(seconds_between(last, time)) < 80'000;
    last = time;
  }
};

/// The mark after the first number of a date that begins with one or two digits and has no month name.
char short_date_mark(std::string_view text) {
  const std::size_t at = text.find_first_not_of("0123456789");
  const bool short_start = (at == 1 || at == 2) && at + 1 < text.size() && is_digit(text[at + 1]);
  return short_start && text[at] != ':' ? text[at] : '\0';
}

}  // namespace

DateOrder find_date_order(Records& records, const TimeColumns& time) {
  std::vector<OrderTrial> trials{{DateOrder::day_first}, {DateOrder::month_first}, {DateOrder::year_first}};
  const auto keep_best = [&](auto badness, std::size_t slack = 0) {
    const auto best = badness(*std::ranges::min_element(trials, {}, badness));
    std::erase_if(trials, [&](const OrderTrial& trial) { return badness(trial) - best > slack; });
  };
  const auto try_all = [&](std::string_view text) {
    for (OrderTrial& trial : trials) trial.add(text);
  };
  std::string joined, doubtful, previous;
  std::size_t rows_of_date = 0;
  bool untried = false;
  std::uint64_t doubtful_line = 0;
  std::size_t others = 0;
  char mark = '\0';
  records.rewind();
  for (Record record; trials.size() > 1 && records.next(record);) {
    const std::string_view text = time.text(record, joined);
    if (short_date_mark(text) == '\0') {
      if (mark == '\0' && !text.empty() && ++others == 20) break;
      continue;
    }
    // Past a date's first few rows, only its last says something new.
    const std::string_view date = text.substr(0, text.find_first_of(" T_"));
    rows_of_date = previous.starts_with(date) ? rows_of_date + 1 : 1;
    if (rows_of_date == 1 && untried) try_all(previous);
    previous = text;
    untried = rows_of_date > 4;
    if (untried) continue;
    try_all(text);
    const bool read = std::ranges::any_of(trials, [](const OrderTrial& trial) { return bool{trial.last}; });
    if (read && mark == '\0') mark = short_date_mark(text), doubtful = text, doubtful_line = record.line;
    // One damaged date must not decide it.
    keep_best([](const OrderTrial& trial) { return trial.failures; }, 2);
    if (std::ranges::all_of(trials, [](const OrderTrial& trial) { return trial.failures == 0; }))
      keep_best([](const OrderTrial& trial) { return SIZE_MAX - trial.midnights; }, 1);
  }
  if (untried) try_all(previous);
  if (mark == '\0') return DateOrder::unknown;

  keep_best([](const OrderTrial& trial) { return trial.failures; });
  keep_best([](const OrderTrial& trial) { return SIZE_MAX - trial.midnights; });
  // Custom: a short year comes first only between hyphens, and the month never comes first between points.
  keep_best([&](const OrderTrial& trial) -> std::size_t {
    return (trial.order == DateOrder::year_first && mark != '-') ||
           (trial.order == DateOrder::month_first && mark == '.');
  });
  const auto agrees = [&](const OrderTrial& trial) {
    return trial.last.nanoseconds == trials[0].last.nanoseconds &&
           parse_time(doubtful, trial.order).nanoseconds == parse_time(doubtful, trials[0].order).nanoseconds;
  };
  if (trials.size() == 1 || (records.lines().finite() && std::ranges::all_of(trials, agrees)))
    return trials[0].order;
  throw DataError(fmt::format(
      "{}, {}: the dates, such as \"{}\", do not show which part is the day; give "
      "--date-order dmy, mdy or ymd",
      records.lines().input().name(), records.lines().input().place(doubtful_line), printable(doubtful)));
}

}  // namespace tailwatch::table
