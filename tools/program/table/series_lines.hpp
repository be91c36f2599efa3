#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/series.hpp"

namespace tailwatch::table {

/// In a delimited long table, a line mostly differs from its series' last only in the time and the value, and
/// the series come in the same order again and again. This reads such lines without cutting them into cells,
/// exactly as the general path would, and leaves the others to it.
class SeriesLines {
 public:
  struct Reading {
    Series* series = nullptr;
    Time time;
    double value = no_value;
  };

  SeriesLines(Records& records, const Plan& plan, SeriesSet& series);

  /// Takes the next line if it is the expected one. Without `convert`, its value is not read.
  bool read(Reading& reading, bool convert);
  /// As `Records::next`, keeping the line for `learn`.
  bool next(Record& record);
  /// Takes the line of the record, which was sound, as the pattern of the series that was last looked up.
  void learn(const Record& record);

 private:
  struct Pattern {
    std::string before, between, after;  ///< Around the time and the value. Empty `after`: there is none yet.
    std::uint32_t offers = 0;
  };

  const char* read_time(const char* at, const char* end);
  const char* read_value(const char* at, const char* end, Reading& reading, bool convert) const;

  Records& records_;
  const Plan& plan_;
  SeriesSet& series_;
  char separator_;
  bool usable_, time_first_;
  std::vector<Pattern> patterns_;
  std::string line_, time_text_;
  Time time_;
};

}  // namespace tailwatch::table
