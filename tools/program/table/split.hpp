#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "table/fields.hpp"
#include "table/lines.hpp"

namespace tailwatch::table {

/// Like `Lines::next`, but a line break inside a quoted cell does not end the row. A quote that is not closed
/// soon is ordinary text, so that one damaged line cannot swallow the rows after it.
bool next_delimited_row(Lines& lines, std::string_view& row);

/// Cuts rows into trimmed, unquoted cells. A space as the separator stands for any run of spaces and tabs.
class Splitter {
 public:
  explicit Splitter(char separator) : separator_(separator) {}

  /// The cells last as long as `row`, and until the next call. It stops one cell past `max_columns`.
  void split(std::string_view row, std::vector<Cell>& cells);

 private:
  char separator_;
  std::string unquoted_;
};

}  // namespace tailwatch::table
