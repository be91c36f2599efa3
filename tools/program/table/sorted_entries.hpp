#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "table/fields.hpp"

namespace tailwatch::table {

/// One value of a long table on its way into a sample.
struct Entry {
  Time time;
  double value = no_value;
  std::uint64_t line = 0;
  std::uint32_t channel = 0;
  std::uint32_t stream = 0;
  const std::vector<std::string>* texts = nullptr;
};

/// Gives entries back in order of time, and those of one time in the order that they came.
class SortedEntries {
 public:
  void add(const Entry& entry) { entries_.push_back(entry); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// After the last `add`. An export is mostly one run in order of time for each series, and up to
  /// `most_runs` are merged where they lie, with one look at each for every time.
  void sort(std::size_t most_runs);
  /// Null after the last.
  const Entry* next();

 private:
  struct Run {
    std::deque<Entry>::iterator at, end;
  };

  std::deque<Entry> entries_;
  std::vector<Run> runs_;
  std::size_t run_ = 0, given_ = 0;
  std::int64_t time_ = INT64_MIN, next_time_ = INT64_MAX;
};

}  // namespace tailwatch::table
