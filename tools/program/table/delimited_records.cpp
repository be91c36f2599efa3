#include "table/delimited_records.hpp"

#include <fmt/format.h>

#include "table/csv_text.hpp"
#include "table/text.hpp"

namespace tailwatch::table {
namespace {

bool starts_as_number(std::string_view text) {
  return !text.empty() && (is_digit(text[0]) || text[0] == '-');
}

}  // namespace

DelimitedRecords::DelimitedRecords(Lines& lines, const Layout& layout,
                                   std::span<const std::uint64_t> row_lines, Summary& summary)
    : Records(lines, Form::delimited),
      separator_(layout.separator),
      splitter_(layout.separator),
      first_line_(row_lines[layout.first_row]),
      first_width_(layout.names.size()) {
  for (std::size_t i = 0; i < layout.names.size(); ++i) {
    const std::string& given = layout.names[i];
    std::string name = given.empty() ? fmt::format("c{}", i + 1) : given;
    while (has_column(name)) name += fmt::format("_{}", i + 1);
    Column& added = column(place_of(name));
    numeric_names_ |= starts_as_number(name);
    added.named = !given.empty();
    if (i < layout.units.size()) added.unit = layout.units[i];
    added.tag = i < layout.tags.size() && layout.tags[i];
    if ((added.named || !layout.has_header) && i < layout.usual_width) named_width_ = i + 1;
  }
  if (!layout.has_header)
    summary.notes.emplace_back("there is no header, so the columns are called c1, c2 and so on");
  if (layout.lost_rows > 0) {
    summary.warnings.push_back(
        fmt::format("{} line(s) of numbers before line {} do not fit the table, and are skipped",
                    layout.lost_rows, first_line_));
    summary.skipped_lines += layout.lost_rows;
  }
  if (layout.first_row > (layout.has_header ? 1U : 0U)) {
    const std::string names = fmt::format("the names are on line {} and ", row_lines[layout.header_row]);
    summary.notes.push_back(
        fmt::format("{}the rows begin on line {}", layout.has_header ? names : "", first_line_));
  }
}

void DelimitedRecords::rewind() {
  Records::rewind();
  places_.clear();
  for (std::string_view line; lines().number() + 1 < first_line_ && lines().next(line);) {
  }
}

bool DelimitedRecords::next(Record& record) {
  record.line = lines().number() + 1;
  std::string_view row;
  if (!next_delimited_row(lines(), row)) return false;
  record.cells.clear();
  record.problem.clear();
  record.shifted = false;
  splitter_.split(row, cells_);
  if (std::ranges::all_of(cells_, &std::string_view::empty, &Cell::text)) return true;
  const auto starts_number = [](const Cell& cell) {
    return !cell.text.empty() && !is_letter(cell.text[0]) && looks_like_number(cell.text);
  };
  if (row.starts_with("# ") || (row.starts_with('#') && std::ranges::none_of(cells_, starts_number)))
    return true;
  if (take_repeated_header()) return true;

  check_width(record);
  if (places_.empty()) {
    record.cells.swap(cells_);
    return true;
  }
  record.cells.resize(columns().size());
  for (std::size_t i = 0; i < std::min(cells_.size(), places_.size()); ++i) {
    if (places_[i] != SIZE_MAX) record.cells[places_[i]] = cells_[i];
  }
  return true;
}

/// Files joined end to end repeat their header, and need not keep its order.
bool DelimitedRecords::take_repeated_header() {
  if (!numeric_names_ && std::ranges::any_of(cells_, starts_as_number, &Cell::text)) return false;
  std::size_t known = 0, filled = 0;
  for (const Cell& cell : cells_) {
    if (cell.text.empty()) continue;
    const bool is_name = has_column(without_formula_guard(cell.text));
    if (!is_name && starts_as_number(cell.text)) return false;
    known += is_name && !is_digit(cell.text.front());
    ++filled;
  }
  if (2 * known <= filled) return false;
  places_.clear();
  std::vector<bool> taken;
  bool as_first = cells_.size() == first_width_;
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    std::size_t place = cells_[i].text.empty() ? SIZE_MAX : place_of(without_formula_guard(cells_[i].text));
    taken.resize(columns().size());
    if (place != SIZE_MAX && taken[place]) place = SIZE_MAX;
    if (place != SIZE_MAX) taken[place] = true;
    as_first &= place == SIZE_MAX || place == i;
    places_.push_back(place);
  }
  if (as_first) places_.clear();
  return true;
}

void DelimitedRecords::check_width(Record& record) const {
  const std::size_t width = places_.empty() ? first_width_ : places_.size();
  const auto beyond = std::span(cells_).subspan(std::min(width, cells_.size()));
  record.shifted = std::ranges::any_of(beyond, looks_like_number, &Cell::text);
  const bool short_of_cells = cells_.size() < (places_.empty() ? named_width_ : width);
  if (record.shifted || short_of_cells) {
    record.problem = fmt::format("it has {} cell{} where the table has {}", cells_.size(),
                                 cells_.size() == 1 ? "" : "s", width);
  }
}

std::string DelimitedRecords::description() const {
  const std::map<char, std::string> names{
      {',', "comma"}, {';', "semicolon"}, {'\t', "tab"}, {' ', "space"}, {'|', "bar"}};
  return first_width_ == 1 ? "one column" : names.at(separator_) + "-separated";
}

}  // namespace tailwatch::table
