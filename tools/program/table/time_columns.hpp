#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/sample.hpp"
#include "table/time_text.hpp"

namespace tailwatch::table {

/// Where a table keeps its time, and how it writes it.
struct TimeColumns {
  /// None; one; a date and a time of day; or the year, month, day and so on.
  std::vector<std::size_t> places;
  std::int64_t unit = 0;  ///< In nanoseconds, if the time is a number.
  Time::Kind counted = Time::Kind::elapsed;
  std::int64_t origin = 0;  ///< What a count of 0 stands for.
  DateOrder order = DateOrder::unknown;
  std::string format;
  std::optional<std::int16_t> offset_minutes;  ///< From the header, for times that have none.

  /// The cells that make up a record's time, as one text. `joined` is scratch.
  std::string_view text(const Record& record, std::string& joined) const;
  [[nodiscard]] Time read(std::string_view text) const;
  [[nodiscard]] Time read(const Record& record) const;
};

/// Whether most of a column's cells are dates or times of day.
bool holds_written_times(const ColumnSample& column);

/// Chooses among the columns that are `free`, unless the user has `chosen`. Throws DataError if the order of
/// day and month cannot be told.
TimeColumns find_time(Records& records, const Sample& sample, const std::vector<bool>& free,
                      std::optional<std::size_t> chosen, const Options& options, Summary& summary);

}  // namespace tailwatch::table
