#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tailwatch::table {

struct LeftOut {
  std::string name;
  std::string reason;
};

/// How a table is read, and what was wrong with the rows read so far.
struct Summary {
  std::string form;                  ///< "comma-separated", "JSON Lines".
  std::string time_column;           ///< Empty if there is none.
  std::vector<std::string> columns;  ///< All of them, in the order of the input.
  std::vector<LeftOut> left_out;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;  ///< What a user should hear even without `inspect`.
  std::uint64_t bad_cells = 0;
  std::uint64_t skipped_lines = 0;  ///< Lines among the rows that held something, but no sample.
};

}  // namespace tailwatch::table
