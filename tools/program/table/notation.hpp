#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/fields.hpp"

namespace tailwatch::table {

/// The spellings of "missing": the usual ones and the user's.
class Missing {
 public:
  explicit Missing(const std::vector<std::string>& spellings = {});

  [[nodiscard]] bool has(std::string_view text) const;
  [[nodiscard]] bool has(double number) const {
    for (const double code : numbers_) {
      if (number == code) return true;
    }
    return false;
  }

 private:
  std::vector<std::string> texts_;
  std::vector<double> numbers_;
};

/// How a column writes its numbers.
struct Notation {
  char decimal_mark = '.';
  /// The other mark is known to group thousands. Until then, "1,234" is not read by guesswork.
  bool certain = false;
  std::string unit;  ///< What follows each number: "°C".
  /// Among numbers in the hundreds or more, a decimal comma in "1,360" is not believed: up to this size.
  double doubtful_up_to = 0;

  /// Also reads grouped digits, other ways to write a minus, and true, false, on and off.
  [[nodiscard]] std::optional<double> read(std::string_view text) const;
  /// NaN if the cell is missing; nothing if it is unreadable.
  [[nodiscard]] std::optional<double> read(const Cell& cell, const Missing& missing) const;
};

/// What follows the number that a text begins with, if that could be a unit.
std::string_view unit_after_number(std::string_view text);

/// Whether some notation reads the text.
bool looks_like_number(std::string_view text);

/// What cells show of the decimal mark.
struct MarkEvidence {
  int point = 0;
  int comma = 0;
  std::string doubtful;  ///< A cell such as "1,234" or "1.234", which either mark explains.

  void add(std::string_view text);
  [[nodiscard]] char mark() const { return comma > point ? ',' : point > 0 ? '.' : '\0'; }
  /// The mark in the doubtful cell.
  [[nodiscard]] char doubtful_mark() const;
  /// For `Notation::doubtful_up_to`.
  [[nodiscard]] double doubtful_up_to() const;
  /// How many different numbers, up to two, suggest that the doubtful cells group thousands: whole numbers in
  /// the hundreds, in a column that has no decimals. One alone may be a code for "missing".
  [[nodiscard]] std::size_t signs_of_thousands() const;

 private:
  std::vector<double> clear_;     ///< The numbers that read one way only, and are not 0.
  double least_doubtful_ = 1000;  ///< In size, if its mark is decimal.
  bool doubtful_negative_ = false, three_decimals_ = false;
};

}  // namespace tailwatch::table
