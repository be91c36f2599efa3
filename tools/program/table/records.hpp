#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "table/fields.hpp"
#include "table/lines.hpp"
#include "table/reader.hpp"

namespace tailwatch::table {

/// One line of any form, its cells by column. Valid until the next is read.
struct Record {
  std::vector<Cell> cells;  ///< None for a blank line, a comment or a repeated header.
  std::uint64_t line = 0;
  std::string problem;   ///< What is wrong with the line as a whole.
  bool shifted = false;  ///< Its cells may be in the wrong columns.

  [[nodiscard]] Cell operator[](std::size_t column) const {
    return column < cells.size() ? cells[column] : Cell{};
  }
};

struct Column {
  std::string name;
  std::string unit;
  bool named = true;  ///< Otherwise it is called by its position: "c1".
  bool tag = false;   ///< The format says that it tells series apart.
};

enum class Form : std::uint8_t { delimited, json_lines, line_protocol, pairs };

/// The records of an input. Forms that name each value add columns as they meet them.
class Records {
 public:
  Records(Lines& lines, Form form) : lines_(lines), form_(form) {}
  virtual ~Records() = default;

  /// Takes exactly one row of the input; false at the end.
  virtual bool next(Record& record) = 0;
  /// The same for a survey, and faster: a number may be left as text.
  virtual bool skim(Record& record) { return next(record); }
  /// Goes back to the first record.
  virtual void rewind() { lines_.rewind(); }
  /// "comma-separated", "JSON Lines".
  [[nodiscard]] virtual std::string description() const = 0;
  /// Of a delimited table whose cells are still in the order of its first header; otherwise 0.
  [[nodiscard]] virtual char separator() const { return '\0'; }

  [[nodiscard]] Form form() const { return form_; }
  [[nodiscard]] Lines& lines() const { return lines_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] bool has_column(std::string_view name) const { return places_.contains(name); }
  /// Adds the column if it is new. Throws DataError past the limit.
  std::size_t place_of(std::string_view name);

 protected:
  Column& column(std::size_t place) { return columns_[place]; }

 private:
  Lines& lines_;
  Form form_;
  std::vector<Column> columns_;
  std::map<std::string, std::size_t, std::less<>> places_;
};

/// Finds out the input's form, waiting for a pipe only until that is clear. Throws DataError.
std::unique_ptr<Records> open_records(Lines& lines, const Options& options, Summary& summary);

}  // namespace tailwatch::table
