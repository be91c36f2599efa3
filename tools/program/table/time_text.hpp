#pragma once

// Times from text and numbers. Each function gives a time of kind `none` for what it cannot read.

#include <cstdint>
#include <string>
#include <string_view>

#include "tailwatch/detector/time.hpp"

namespace tailwatch::table {

/// Of dates such as 03/04/05.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first, year_first };

/// A date, in numbers or with an English month, with or without a time of day and an offset. A time of day
/// alone is `elapsed`. With no order given, a date that could be two different days is not read.
Time parse_time(std::string_view text, DateOrder order = DateOrder::unknown);

/// Reads "2024-03-05T14:30:00", with any fraction and offset, from the front of a text. Returns where it
/// ends, or null.
const char* parse_iso_time(const char* first, const char* last, Time& time);

/// By a `strptime` format.
Time parse_formatted_time(std::string_view text, const std::string& format);

/// The nanoseconds in the unit (s, ms, us or ns) that makes `count` a date from 1990 to 2100; 0 if none does.
std::int64_t epoch_unit(double count);

/// `count` units of `unit` nanoseconds. Text keeps every digit of a count of nanoseconds.
Time counted_time(std::string_view count, std::int64_t unit, Time::Kind kind);
Time counted_time(double count, std::int64_t unit, Time::Kind kind);

}  // namespace tailwatch::table
