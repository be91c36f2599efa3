#pragma once

#include <array>

#include "table/batch.hpp"
#include "table/plan.hpp"

namespace tailwatch::table {

/// Reads the ordinary rows of a delimited table in one pass over their bytes. It leaves any row that needs
/// judgement to the general path, and reads the others exactly as that would.
class CleanRows {
 public:
  CleanRows(const Plan& plan, std::span<const std::size_t> text_places, char separator);

  /// Takes rows from the block at hand until one is not ordinary or the batch is full; false if it took none.
  bool read(Lines& lines, Batch& batch);

 private:
  enum class Step : std::uint8_t { skip, number, time, text };
  struct Action {
    Step step = Step::skip;
    char decimal_mark = '.';
    std::uint32_t slot = 0;
    double doubtful_up_to = 0;
  };

  /// Each returns the end of what it read, or null.
  const char* read_row(const char* at, const char* end, double* values, Time& time);
  const char* read_other(const char* at, const char* end, std::string_view& text) const;

  const Plan& plan_;
  char separator_;
  bool usable_;
  bool iso_times_;
  std::vector<Action> actions_;
  std::vector<std::string_view> texts_;
  std::array<std::string_view, 2> time_parts_;
  std::string joined_;
};

}  // namespace tailwatch::table
