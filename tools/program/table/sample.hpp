#pragma once

#include <string>
#include <vector>

#include "table/notation.hpp"
#include "table/records.hpp"

namespace tailwatch::table {

/// What the first records hold in one column.
struct ColumnSample {
  /// One for each sampled record, empty where missing. A column that begins later has its own first cells.
  std::vector<std::string> cells;
  std::vector<double> numbers;  ///< The cells that are numbers, in order.
  std::size_t texts = 0;        ///< The count of those that are not.
  Notation notation;

  [[nodiscard]] std::size_t filled() const { return numbers.size() + texts; }
  [[nodiscard]] std::size_t distinct() const;
  /// It holds numbers, some of which may be damaged.
  [[nodiscard]] bool is_numeric() const;
  [[nodiscard]] bool is_whole() const;
  /// The share of the steps from one number to the next that are above, or below, zero.
  [[nodiscard]] double rising() const;
  [[nodiscard]] double falling() const;
  /// It only rises, by steps of much the same size, as a clock or a counter does.
  [[nodiscard]] bool ticks() const;
};

struct Sample {
  std::vector<ColumnSample> columns;
  std::size_t rows = 0;
  bool decimal_comma = false;
  std::string assumption;  ///< How the first column that leaves its decimal mark open is read.
};

/// Fewer numbers than this can rise steadily by chance.
inline constexpr std::size_t rows_to_trust_a_trend = 8;

/// Surveys the records. Forms that name each value are read to the end, since any line may bring a column.
Sample take_sample(Records& records, const Options& options);

}  // namespace tailwatch::table
