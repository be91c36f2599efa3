#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tailwatch/detector/time.hpp"

namespace tailwatch::table {

inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// A value as a record gave it. With neither a number nor text, it is missing.
struct Cell {
  std::string_view text;     ///< Also holds the digits of an integer too long for a double.
  double number = no_value;  ///< Set if the format says that it is one; true is 1 and false is 0.

  [[nodiscard]] bool is_number() const { return !std::isnan(number); }
};

struct Field : Cell {
  std::string_view name;
  bool tag = false;  ///< It says which series the other fields belong to.
};

/// The named values of one record. It owns their text, and keeps its memory from one record to the next.
class Fields {
 public:
  void clear();
  void add(std::string_view name, Cell cell, bool tag = false);
  /// Valid until the next change.
  std::span<const Field> all();

 private:
  std::string text_;
  std::vector<Field> fields_;
  std::vector<std::pair<std::size_t, std::size_t>> sizes_;
};

/// The time that a field gives, if it is named as times are and holds a date or an epoch time in any unit.
Time time_of(const Field& field);

}  // namespace tailwatch::table
