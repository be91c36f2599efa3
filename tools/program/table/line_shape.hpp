#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "table/records.hpp"

namespace tailwatch::table {

/// What stands between the values of a line that names each one. Most lines repeat that of an earlier line,
/// and can then be read in one pass, with no name to look up. A value that needs judgement is left to the
/// form's parser, and the others are read exactly as it would.
class LineShape {
 public:
  /// `line` has its line feed. The parser read it as `record`, and put its fields in the columns `places`.
  static std::optional<LineShape> learn(Form form, std::string_view line, std::span<const std::size_t> places,
                                        const Record& record);

  /// Reads the first of the whole `lines` into its columns of `cells`, and returns its size; 0 if it has
  /// another shape. Without `convert`, numbers stay text and are not validated.
  std::size_t read(std::string_view lines, Cell* cells, bool convert) const;

 private:
  enum class Slot : std::uint8_t { json_value, measurement, tag, field, timestamp, pair_value };
  struct Step {
    std::size_t before = 0;  ///< The size of the fixed text before the value.
    std::size_t place = 0;
    Slot slot = Slot::json_value;
  };
  struct Found {
    std::size_t begin = 0, end = 0;
    Slot slot = Slot::json_value;
  };

  static std::vector<Found> find_values(Form form, std::string_view line);
  static const char* read_value(Slot slot, const char* at, const char* end, Cell& cell, bool convert);

  std::string fixed_;  ///< The line without its values.
  std::vector<Step> steps_;
};

}  // namespace tailwatch::table
