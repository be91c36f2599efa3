#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "tailwatch/detector/time.hpp"

namespace tailwatch::table {

/// Something wrong with the input, to be told when the reader gets there.
struct Problem {
  enum class Kind : std::uint8_t { bad_cell, skipped_line, other };

  Kind kind = Kind::other;
  std::size_t row = 0;  ///< In its batch; it is told before this row is given.
  std::string message;
};

/// Samples that have been parsed and not yet given out.
struct Batch {
  struct Origin {
    Time time;
    std::uint64_t line = 0;
  };

  std::vector<Origin> rows;
  std::vector<double> values;  ///< Row after row. It may be longer than the rows need.
  std::string text;            ///< Each row's stream, if any, and extras.
  std::vector<std::size_t> text_ends;
  std::vector<Problem> problems;
  double progress = 0;
  bool last = false;
  std::exception_ptr failure;  ///< Thrown after the rows have been given.

  void clear() {
    rows.clear();
    text.clear();
    text_ends.clear();
    problems.clear();
  }
  /// Room for the values of the next row.
  double* next_values(std::size_t width) {
    const std::size_t used = rows.size() * width;
    if (values.size() < used + width) values.resize(2 * (used + width));
    return values.data() + used;
  }
  void add_text(std::string_view cell) { text_ends.push_back(text.append(cell).size()); }
  void report(Problem::Kind kind, std::string message) {
    problems.push_back({kind, rows.size(), std::move(message)});
  }
  /// Large enough that passing it between threads costs little, and small enough to stay in a cache.
  [[nodiscard]] bool full(std::size_t width) const {
    return rows.size() * (width + 3) >= 32'768 || text.size() >= 262'144 || problems.size() >= 1024;
  }
};

/// Turns records into samples.
class SampleSource {
 public:
  virtual ~SampleSource() = default;
  [[nodiscard]] virtual const std::vector<std::string>& channels() const = 0;
  /// Adds samples until the batch is full, or holds something and the input would have to be waited for.
  /// False at the end of the input.
  virtual bool fill(Batch& batch) = 0;
};

}  // namespace tailwatch::table
