#include "table/time_text.hpp"

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <optional>

#include "table/number.hpp"
#include "table/text.hpp"

namespace tailwatch::table {
namespace {

constexpr std::int64_t giga = 1'000'000'000;

/// A date's number or month name.
struct DatePart {
  int value = 0;
  int digits = 0;  ///< 0 for a name.
};

class TimeScanner {
 public:
  TimeScanner(const char* first, const char* last) : at_(first), last_(last) {}

  [[nodiscard]] const char* position() const { return at_; }
  [[nodiscard]] bool done() const { return at_ == last_; }
  [[nodiscard]] char peek(std::ptrdiff_t ahead = 0) const { return last_ - at_ > ahead ? at_[ahead] : '\0'; }
  bool take(char c) {
    if (done() || *at_ != c) return false;
    ++at_;
    return true;
  }
  template <char... Any>
  void skip() {
    while (!done() && ((*at_ == Any) || ...)) ++at_;
  }

  DatePart number(int most_digits) {
    DatePart part;
    for (; part.digits < most_digits && is_digit(peek()); ++part.digits) {
      part.value = 10 * part.value + (*at_++ - '0');
    }
    return part;
  }
  std::string_view word() {
    const char* const first = at_;
    while (is_letter(peek())) ++at_;
    return {first, at_};
  }
  /// The place, from 1, of the name that the next word shortens; 0 if there is none.
  int name_among(std::initializer_list<std::string_view> names) {
    if (!is_letter(peek())) return 0;
    const char* const first = at_;
    const std::string_view found = word();
    int place = 0;
    for (const std::string_view name : names) {
      ++place;
      if (found.size() >= 3 && same_but_for_case(found, name.substr(0, found.size()))) return place;
    }
    at_ = first;
    return 0;
  }
  /// The digits after a decimal mark, as nanoseconds.
  std::int64_t fraction() {
    constexpr std::array scale{0, 100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1000, 100, 10, 1};
    ++at_;
    const DatePart part = number(9);
    while (is_digit(peek())) ++at_;
    return std::int64_t{part.value} * scale[static_cast<std::size_t>(part.digits)];
  }
  /// "Z", "+01", "+0100" or "+01:00", in minutes.
  std::optional<int> offset() {
    if (take('Z') || take('z')) return 0;
    if ((peek() != '+' && peek() != '-') || !is_digit(peek(1))) return std::nullopt;
    const char* const first = at_;
    const int sign = *at_++ == '-' ? -1 : 1;
    const int hours = number(2).value;
    take(':');
    const int minutes = number(2).value;
    if (hours < 24 && minutes < 60) return sign * (60 * hours + minutes);
    at_ = first;
    return std::nullopt;
  }

 private:
  const char* at_;
  const char* last_;
};

Time civil_time(int year, int month, int day, std::int64_t clock, std::optional<int> offset) {
  // 64 bits of nanoseconds hold no other years.
  if (year < 1679 || year > 2260 || month > 12 || day > 31) return {};
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return {};
  const std::int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
  return {(days * 86400 - offset.value_or(0) * 60) * giga + clock,
          static_cast<std::int16_t>(offset.value_or(0)), offset ? Time::Kind::zoned : Time::Kind::local};
}

/// Nanoseconds since midnight. After a date, "18.00.00" and "180000" are times too; alone, hours may pass 24.
std::optional<std::int64_t> scan_clock(TimeScanner& in, bool after_date) {
  const DatePart first = in.number(6);
  int hour = first.value, minute = 0, second = 0;
  const char mark = in.peek();
  if (after_date && mark != ':' && (first.digits == 4 || first.digits == 6)) {
    const int all = first.digits == 4 ? 100 * first.value : first.value;
    hour = all / 10000, minute = all / 100 % 100, second = all % 100;
  } else {
    if (first.digits == 0 || !(mark == ':' || (after_date && (mark == '.' || mark == '-'))))
      return std::nullopt;
    in.take(mark);
    const DatePart minutes = in.number(2);
    if (minutes.digits == 0) return std::nullopt;
    minute = minutes.value;
    if (in.peek() == mark && is_digit(in.peek(1)) && in.take(mark)) {
      second = in.number(2).value;
    } else if (in.peek() == '.') {
      if (after_date) return std::nullopt;
      second = minute, minute = hour % 60, hour /= 60;  // A stopwatch's "12:34.5".
    }
  }
  const bool has_fraction =
      (in.peek() == '.' || in.peek() == ',' || in.peek() == ':') && is_digit(in.peek(1));
  const std::int64_t fraction = has_fraction ? in.fraction() : 0;

  TimeScanner ahead = in;
  ahead.skip<' ', '\xe2', '\x80', '\xaf'>();  // Newer systems put a narrow no-break space before "PM".
  if (const std::string_view half = ahead.word(); !half.empty() && is_one_of(half, {"am", "pm"})) {
    if (hour > 12) return std::nullopt;
    hour = hour % 12 + (lower(half[0]) == 'p' ? 12 : 0);
    in = ahead;
  }
  if (minute > 59 || second > 60 || (after_date && hour * 60 + minute > 24 * 60)) return std::nullopt;
  return (std::int64_t{hour} * 3600 + minute * 60 + second) * giga + fraction;
}

/// An offset, a zone's name or both. Names other than UTC are not unique, so their times stay local.
std::optional<int> scan_zone(TimeScanner& in) {
  if (in.done()) return std::nullopt;
  in.skip<' '>();
  TimeScanner ahead = in;
  const std::string_view name = ahead.word();
  const bool named = name.size() >= 2 && name.size() <= 5 && name.back() < 'a';
  if (named) in = ahead;
  std::optional<int> offset = in.offset();
  if (!offset && is_one_of(name, {"utc", "gmt"})) offset = 0;
  in.skip<' '>();
  if (offset && !named) in.word();
  return offset;
}

std::optional<DatePart> scan_date_part(TimeScanner& in) {
  if (is_digit(in.peek())) return in.number(4);
  const int month = in.name_among({"january", "february", "march", "april", "may", "june", "july", "august",
                                   "september", "october", "november", "december"});
  return month == 0 ? std::nullopt : std::optional(DatePart{month, 0});
}

struct WrittenDate {
  std::array<DatePart, 3> parts;
  std::int64_t clock = 0;
  std::optional<int> offset;

  [[nodiscard]] Time in_order(DateOrder order) const {
    const auto& [a, b, c] = parts;
    const DatePart year = order == DateOrder::year_first ? a : c;
    const DatePart month = order == DateOrder::month_first ? a : b;
    const DatePart day = order == DateOrder::year_first ? c : order == DateOrder::day_first ? a : b;
    if ((year.digits != 2 && year.digits != 4) || day.digits == 0) return {};
    const int century = year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900;
    return civil_time(century + year.value, month.value, day.value, clock, offset);
  }
};

}  // namespace

const char* parse_iso_time(const char* first, const char* last, Time& time) {
  if (last - first < 19 || first[4] != '-' || first[7] != '-' || (first[10] != 'T' && first[10] != ' ') ||
      first[13] != ':' || first[16] != ':') {
    return nullptr;
  }
  bool digits = true;
  const auto pair = [&](int at) {
    digits &= is_digit(first[at]) && is_digit(first[at + 1]);
    return 10 * (first[at] - '0') + (first[at + 1] - '0');
  };
  const int year = 100 * pair(0) + pair(2), month = pair(5), day = pair(8);
  const int hour = pair(11), minute = pair(14), second = pair(17);
  if (!digits || hour > 23 || minute > 59 || second > 60) return nullptr;
  TimeScanner in(first + 19, last);
  const std::int64_t fraction = in.peek() == '.' && is_digit(in.peek(1)) ? in.fraction() : 0;
  time = civil_time(year, month, day, (hour * 3600 + minute * 60 + second) * giga + fraction, in.offset());
  return time ? in.position() : nullptr;
}

Time parse_time(std::string_view text, DateOrder order) {
  text = trim(text);
  if (text.size() < 4) return {};
  const char* const last = text.data() + text.size();
  if (Time time; parse_iso_time(text.data(), last, time) == last) return time;

  TimeScanner in(text.data(), last);
  if (TimeScanner alone = in; const auto clock = scan_clock(alone, false)) {
    scan_zone(alone);
    return alone.done() ? Time{*clock, 0, Time::Kind::elapsed} : Time{};
  }
  if (in.name_among({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}) != 0) {
    in.skip<',', ' '>();
  }

  WrittenDate date;
  auto& [a, b, c] = date.parts;
  const auto read = [&](DatePart& part) {
    const std::optional<DatePart> found = scan_date_part(in);
    part = found.value_or(DatePart{});
    return found.has_value();
  };
  if (!read(a)) return {};
  const char mark = in.peek();
  bool year_follows_clock = false;
  if (a.digits == 4 && is_digit(mark)) {
    b = in.number(2), c = in.number(2);
    if (c.digits != 2) return {};
  } else {
    in.skip<'-', '/', '.', ' '>();
    if (!read(b)) return {};
    const bool named = a.digits == 0 || b.digits == 0;
    if (!named && (mark == ' ' || in.peek() != mark)) return {};
    named ? in.skip<'-', '/', '.', ',', ' '>() : in.skip<'-', '/', '.', ' '>();
    year_follows_clock = named && in.peek(2) == ':';
    if (!year_follows_clock && (!read(c) || is_digit(in.peek()))) return {};
  }
  in.skip<'T', 't', '_', ',', '-', ':', ' '>();
  if (!in.done()) {
    const std::optional<std::int64_t> clock = scan_clock(in, true);
    if (!clock) return {};
    date.clock = *clock;
    date.offset = scan_zone(in);
    if (year_follows_clock) c = in.number(4);
    if (!in.done()) return {};
  }

  if (a.digits == 4) return date.in_order(DateOrder::year_first);
  if (a.digits == 0) return date.in_order(DateOrder::month_first);
  if (b.digits == 0 && order != DateOrder::year_first) return date.in_order(DateOrder::day_first);
  if (order != DateOrder::unknown) return date.in_order(order);
  const Time day_first = date.in_order(DateOrder::day_first);
  const Time month_first = date.in_order(DateOrder::month_first);
  // No country writes the month first with points.
  if (mark == '.' || !month_first || day_first.nanoseconds == month_first.nanoseconds) return day_first;
  return day_first ? Time{} : month_first;
}

std::int64_t epoch_unit(double count) {
  for (std::int64_t unit = giga; unit > 0; unit /= 1000) {
    const double seconds = count * static_cast<double>(unit) / 1e9;
    if (seconds >= 631'152'000 && seconds < 4'102'444'800) return unit;
  }
  return 0;
}

Time counted_time(double count, std::int64_t unit, Time::Kind kind) {
  const auto scale = static_cast<double>(unit);
  if (!(std::abs(count * scale) < 9e18)) return {};
  const double whole = std::trunc(count);
  // A double holds a date to about a microsecond; digits past that are noise.
  const double grain = std::abs(count * scale) > 1e15 && unit > 1000 ? 1000 : 1;
  const auto rest = static_cast<std::int64_t>(std::round((count - whole) * scale / grain) * grain);
  return {static_cast<std::int64_t>(whole) * unit + rest, 0, kind};
}

Time counted_time(std::string_view count, std::int64_t unit, Time::Kind kind) {
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(count.data(), count.data() + count.size(), whole);
  if (error == std::errc{} && end == count.data() + count.size()) {
    return __builtin_mul_overflow(whole, unit, &whole) ? Time{} : Time{whole, 0, kind};
  }
  const std::optional<double> value = parse_number(count, count.find(',') == count.npos ? '.' : ',');
  return value ? counted_time(*value, unit, kind) : Time{};
}

}  // namespace tailwatch::table
