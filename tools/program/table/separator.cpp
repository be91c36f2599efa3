#include "table/separator.hpp"

#include <map>

#include "table/split.hpp"
#include "table/text.hpp"
#include "table/time_text.hpp"

namespace tailwatch::table {
namespace {

/// The share of `rows` that it explains, and more if a row of the `top` has a name for each cell.
double separator_score(std::span<const std::string> top, std::span<const std::string* const> rows,
                       char separator) {
  Splitter splitter(separator);
  const Missing missing;
  std::vector<Cell> cells;
  std::map<std::size_t, double> explained_by_width;
  double explained = 0, bytes = 1;
  for (const std::string* row : rows) {
    splitter.split(*row, cells);
    double good = static_cast<double>(row->size());
    for (const Cell& cell : cells) {
      const auto size = static_cast<double>(cell.text.size());
      if (kind_of(cell.text, missing) != CellKind::text) continue;
      // Text is a fair cell, unless it looks like several that were not cut apart.
      const bool joined = cell.text.find_first_of(",;\t|") != cell.text.npos || cells.size() == 1;
      good -= joined ? size : separator == ' ' ? size / 2 + 1 : size / 2;
    }
    explained += good;
    explained_by_width[cells.size()] += good;
    bytes += static_cast<double>(row->size());
  }
  const auto usual =
      std::ranges::max_element(explained_by_width, {}, [](const auto& entry) { return entry.second; });
  if (usual == explained_by_width.end()) return 0;
  const auto is_header = [&](const std::string& row) {
    splitter.split(row, cells);
    return cells.size() == usual->first && cells.size() > 1 &&
           std::ranges::none_of(cells, looks_like_number, &Cell::text);
  };
  const bool header_agrees = separator != ' ' && std::ranges::any_of(top, is_header);
  return (0.9 * explained + 0.1 * usual->second) / bytes + (header_agrees ? 0.3 : 0);
}

}  // namespace

CellKind kind_of(std::string_view text, const Missing& missing) {
  if (text.empty()) return CellKind::empty;
  if (missing.has(text)) return CellKind::missing;
  if (looks_like_number(text)) return CellKind::number;
  return parse_time(text, DateOrder::day_first) || parse_time(text) ? CellKind::time : CellKind::text;
}

char find_separator(std::span<const std::string> rows, bool decimal_comma) {
  const auto top = rows.first(std::min<std::size_t>(rows.size(), 8));
  // Titles come first, so the last rows are the ones to judge by.
  std::vector<const std::string*> last;
  std::size_t bytes = 0;
  for (auto row = rows.rbegin(); row != rows.rend() && last.size() < 40 && bytes < 32'768; ++row) {
    if (std::ranges::none_of(*row, is_digit) || row->starts_with("# ")) continue;
    last.push_back(&*row);
    bytes += row->size();
  }
  if (last.empty()) {
    for (const std::string& row : top) last.push_back(&row);
  }
  char best = decimal_comma ? ';' : ',';
  double best_score = -1;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    const auto has_it = [&](const std::string* row) { return row->find(separator) != row->npos; };
    if (3 * static_cast<std::size_t>(std::ranges::count_if(last, has_it)) < last.size()) continue;
    // An earlier separator keeps a near tie.
    const double score = separator_score(top, last, separator);
    if (score > best_score + 1e-6) best = separator, best_score = score;
  }
  // One column needs no separator: "21,5" under --decimal, or "21.5 °C".
  const bool one_column = (best == ',' && decimal_comma) || best == ' ';
  return one_column && separator_score(top, last, ';') >= best_score ? ';' : best;
}

}  // namespace tailwatch::table
