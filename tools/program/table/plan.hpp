#pragma once

#include <optional>
#include <vector>

#include "table/sample.hpp"
#include "table/time_columns.hpp"

namespace tailwatch::table {

/// The part that each column plays. Columns are given by their place in `Records::columns`.
struct Plan {
  TimeColumns time;
  std::vector<std::size_t> values;
  /// In a long table, these tell series apart. The one that names what was measured, if any, is last.
  std::vector<std::size_t> keys;
  bool last_key_is_name = false;
  /// Several records make up one sample.
  bool is_long = false;
  bool newest_first = false;
  std::optional<std::size_t> stream;
  std::vector<std::size_t> extras;
  std::vector<Notation> notations;  ///< One for each column.
  Missing missing;
  Notation extras_notation;
};

/// Waits for a pipe only while the first records leave the plan in doubt. Throws DataError.
Plan make_plan(Records& records, const Options& options, Summary& summary);

}  // namespace tailwatch::table
