#pragma once

#include "table/layout.hpp"
#include "table/records.hpp"
#include "table/split.hpp"

namespace tailwatch::table {

class DelimitedRecords final : public Records {
 public:
  /// `row_lines` has the line of each row that the layout was found in.
  DelimitedRecords(Lines& lines, const Layout& layout, std::span<const std::uint64_t> row_lines,
                   Summary& summary);

  bool next(Record& record) override;
  void rewind() override;
  [[nodiscard]] std::string description() const override;
  [[nodiscard]] char separator() const override { return places_.empty() ? separator_ : '\0'; }

 private:
  bool take_repeated_header();
  void check_width(Record& record) const;

  char separator_;
  Splitter splitter_;
  std::uint64_t first_line_;
  std::size_t first_width_;
  std::size_t named_width_ = 0;  ///< Up to the last named column that rows usually have.
  bool numeric_names_ = false;
  std::vector<Cell> cells_;
  std::vector<std::size_t> places_;  ///< The column of each cell, once a later header has changed them.
};

}  // namespace tailwatch::table
