#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/notation.hpp"
#include "table/reader.hpp"

namespace tailwatch::table {

/// Where a delimited table's names and rows are.
struct Layout {
  char separator = ',';
  bool has_header = false;
  std::vector<std::string> names;  ///< One for each column; empty where the header gives none.
  std::vector<std::string> units;  ///< From the row under the header, if there is one.
  std::vector<bool> tags;          ///< From a "#group" annotation: the columns that tell series apart.
  std::size_t usual_width = 0;     ///< Of the rows, which may leave off the last columns.
  std::size_t header_row = 0;      ///< Counted from 0, in the rows given.
  std::size_t first_row = 0;
  std::size_t lost_rows = 0;  ///< Rows before the first that hold only values, but do not fit the table.
  /// The header has one cell and the rows look like "21,5": one number or two?
  bool doubtful_separator = false;
};

/// Works out the layout from a table's first rows; nothing if none of them holds values.
std::optional<Layout> find_layout(std::span<const std::string> rows, const Options& options);

}  // namespace tailwatch::table
