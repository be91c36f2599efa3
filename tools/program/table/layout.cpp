#include "table/layout.hpp"

#include <map>
#include <set>

#include "table/csv_text.hpp"
#include "table/names.hpp"
#include "table/separator.hpp"
#include "table/split.hpp"
#include "table/text.hpp"
#include "table/time_text.hpp"

namespace tailwatch::table {
namespace {

bool is_value(CellKind kind) { return kind == CellKind::number || kind == CellKind::time; }

struct CutRow {
  std::vector<std::string> cells;
  std::vector<CellKind> kinds;
  bool comment = false;

  [[nodiscard]] std::size_t values() const {
    return comment ? 0 : static_cast<std::size_t>(std::ranges::count_if(kinds, is_value));
  }
  [[nodiscard]] std::size_t filled() const {
    return kinds.size() - static_cast<std::size_t>(std::ranges::count(kinds, CellKind::empty));
  }
};

bool looks_like_unit(std::string_view text) {
  return text.starts_with('[') || text.starts_with('(') || text.starts_with("\u00b0") || text == "%" ||
         is_one_of(text, {"s", "ms", "bar", "pa", "hpa", "kpa", "psi", "hz", "rpm", "m/s", "l/min", "mv",
                          "ma", "kw", "degc", "deg", "ppm", "mm/s"});
}

/// The rows of a sample, and what the columns of its body hold.
class Grid {
 public:
  Grid(std::span<const std::string> rows, char separator, const Options& options) {
    Splitter splitter(separator);
    const Missing missing(options.missing);
    std::vector<Cell> cells;
    for (std::string_view text : rows) {
      CutRow& row = rows_.emplace_back();
      row.comment = trim(text).starts_with("# ");
      splitter.split(row.comment ? trim(text).substr(2) : text, cells);
      for (const Cell& cell : cells) {
        const bool formatted =
            !options.time_format.empty() && parse_formatted_time(cell.text, options.time_format);
        row.cells.emplace_back(cell.text);
        row.kinds.push_back(formatted ? CellKind::time : kind_of(cell.text, missing));
      }
      row.comment |= text.starts_with('#') && std::ranges::none_of(text, is_digit);
    }
    drop_later_tables();
    profile_body();
  }

  [[nodiscard]] const CutRow& operator[](std::size_t i) const { return rows_[i]; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::size_t width() const { return body_.size(); }
  [[nodiscard]] CellKind body(std::size_t column) const { return body_[column]; }

  struct Fit {
    std::size_t values = 0, texts = 0;
  };
  /// What a row has in the columns where the body has values.
  [[nodiscard]] Fit fit(const CutRow& row) const {
    Fit fit;
    for (std::size_t i = 0; i < std::min(width(), row.kinds.size()); ++i) {
      if (!is_value(body_[i])) continue;
      fit.values += row.kinds[i] == body_[i];
      fit.texts += row.kinds[i] == CellKind::text || (is_value(row.kinds[i]) && row.kinds[i] != body_[i]);
    }
    return fit;
  }
  [[nodiscard]] bool is_clean_row(const CutRow& row) const {
    const Fit found = fit(row);
    return !row.comment && row.kinds.size() == width() && found.values > 0 && found.texts == 0;
  }

  /// How much a row looks like the names of the columns; 0 if it cannot be.
  [[nodiscard]] double header_score(const CutRow& row) const {
    if (2 * row.filled() < used_ || row.filled() > width() + 1 + width() / 2) return 0;
    if (row.cells[0].starts_with("sep=")) return 0;
    std::set<std::string_view> seen;
    double score = 0;
    bool has_known_name = false;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string& cell = row.cells[i];
      if (cell.empty() || !seen.insert(cell).second) continue;
      const bool known = row.kinds[i] == CellKind::text &&
                         (time_hint(cell) == Hint::strong || answer_hint(cell) == Hint::strong);
      has_known_name |= known;
      const bool prose =
          cell.find(": ") != cell.npos || std::string_view(":.!").find(cell.back()) != cell.npos;
      const bool doubtful = is_value(row.kinds[i]) || looks_like_unit(cell) || prose || i >= width();
      score += (doubtful ? 0.4 : 1) + (known && i < width() ? 2 : 0);
    }
    const Fit found = fit(row);
    if (found.texts <= found.values && !(has_known_name && found.texts > 0)) return 0;
    return row.comment ? score - 0.2 : score;
  }

 private:
  /// Files joined end to end may order their columns differently; the first decides.
  void drop_later_tables() {
    std::set<std::set<std::string>> headers;
    bool after_values = false;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      after_values |= rows_[i].values() > 0 && !headers.empty();
      if (rows_[i].values() > 0 || rows_[i].filled() < 2) continue;
      const std::set<std::string> names(rows_[i].cells.begin(), rows_[i].cells.end());
      if (!after_values) {
        headers.insert(names);
      } else if (headers.contains(names) && !rows_[i].cells[0].starts_with('#')) {
        return rows_.resize(i);
      }
    }
  }

  void profile_body() {
    std::map<std::size_t, std::size_t> values_by_width;
    for (const CutRow& row : rows_) values_by_width[row.kinds.size()] += row.values();
    std::size_t width = 0, most = 0;
    for (const auto& [each, values] : values_by_width) {
      if (values > 0 && values >= most) width = each, most = values;
    }
    std::vector<const CutRow*> body;
    for (const CutRow& row : rows_) {
      if (row.kinds.size() == width && row.values() > 0) body.push_back(&row);
    }
    body.erase(body.begin(), body.begin() + static_cast<std::ptrdiff_t>(body.size() / 2));
    for (std::size_t i = 0; i < width; ++i) {
      std::map<CellKind, std::size_t> counts;
      for (const CutRow* row : body) ++counts[row->kinds[i]];
      CellKind usual = CellKind::empty;
      std::size_t best = 0;
      for (const CellKind kind : {CellKind::number, CellKind::time, CellKind::text}) {
        if (counts[kind] > best) usual = kind, best = counts[kind];
      }
      body_.push_back(usual);
      used_ += usual != CellKind::empty;
    }
  }

  std::vector<CutRow> rows_;
  std::vector<CellKind> body_;
  std::size_t used_ = 0;
};

/// "0,1,2", which is what data-frame libraries call columns that have no names.
bool is_numbered_header(const CutRow& row) {
  const std::size_t skipped = row.cells[0].empty() ? 1 : 0;
  for (std::size_t i = skipped; i < row.cells.size(); ++i) {
    if (row.cells[i] != std::to_string(i - skipped)) return false;
  }
  return row.cells.size() > 1;
}

std::optional<std::size_t> find_header(const Grid& grid, std::size_t first_clean) {
  std::optional<std::size_t> best;
  double best_score = 0;
  bool adjoins_best = false;
  for (std::size_t i = first_clean; i-- > 0;) {
    // Of two rows that score alike, the upper holds the names and the lower their units.
    const double score = grid.header_score(grid[i]);
    adjoins_best = score > best_score + (adjoins_best ? -0.01 : 0.01);
    if (adjoins_best) best = i, best_score = score;
  }
  return best;
}

void take_names(const Grid& grid, Layout& layout) {
  const CutRow& header = grid[layout.header_row];
  for (const std::string& cell : header.cells) layout.names.emplace_back(without_formula_guard(cell));
  if (layout.names[0].size() > 1 && layout.names[0][0] == '#' && is_letter(layout.names[0][1])) {
    layout.names[0].erase(0, 1);
  }
  if (layout.names.size() + 1 == grid.width() && grid.width() > 1 &&
      grid.body(grid.width() - 1) != CellKind::empty) {
    // Spaces have cut a date from its time of day, or the rows begin with names or numbers of their own.
    const bool cut_time = grid.body(0) == CellKind::time && grid.body(1) == CellKind::time;
    const bool row_names = grid.body(0) == CellKind::text || grid[layout.first_row].cells[0] == "1";
    if (cut_time || (row_names && time_hint(layout.names[0]) == Hint::none)) {
      layout.names.emplace(layout.names.begin(), cut_time ? "date" : "");
    }
  }
}

bool is_one_number_cut_in_two(const Grid& grid, const Layout& layout) {
  if (layout.separator != ',' || grid.width() > 2 || !layout.has_header) return false;
  const CutRow& header = grid[layout.header_row];
  if (header.cells.size() != 1 || std::string_view(".!:").find(header.cells[0].back()) != std::string::npos)
    return false;
  bool cut = false;
  for (std::size_t i = layout.first_row; i < grid.size(); ++i) {
    const std::vector<std::string>& cells = grid[i].cells;
    if (cells.size() != 2) continue;
    if (cells[0].find('.') != std::string::npos || !std::ranges::all_of(cells[1], is_digit)) return false;
    cut |= !cells[1].empty();
  }
  return cut;
}

}  // namespace

std::optional<Layout> find_layout(std::span<const std::string> rows, const Options& options) {
  Layout layout;
  layout.separator = options.separator.empty()      ? find_separator(rows, options.decimal == "comma")
                     : options.separator == "tab"   ? '\t'
                     : options.separator == "space" ? ' '
                     : options.separator == "comma" ? ','
                     : options.separator == "bar"   ? '|'
                                                    : ';';
  const Grid grid(rows, layout.separator, options);
  std::size_t first = 0;
  while (first < grid.size() && !grid.is_clean_row(grid[first])) ++first;
  if (first == grid.size()) return std::nullopt;

  std::optional<std::size_t> header = find_header(grid, first);
  if (!header && is_numbered_header(grid[first]) && first + 1 < grid.size()) {
    const auto is_whole = [](const std::string& cell) { return std::ranges::all_of(cell, is_digit); };
    if (grid.width() > 3 || !std::ranges::all_of(grid[first + 1].cells, is_whole)) header = first++;
  }
  // Damaged rows at the top are still rows. With no header, a short one is the end of a line that was cut.
  layout.first_row = first;
  for (std::size_t i = first; i-- > (header ? *header + 1 : 0);) {
    const bool whole = header || grid[i].kinds.size() == grid.width();
    if (grid[i].values() > 0 && grid.fit(grid[i]).values > 0 && whole) layout.first_row = i;
  }
  if (header) {
    layout.has_header = true;
    layout.header_row = *header;
    layout.doubtful_separator = options.separator.empty() && is_one_number_cut_in_two(grid, layout);
    take_names(grid, layout);
    if (*header + 1 < layout.first_row) layout.units = grid[*header + 1].cells;
    // One cell over several columns is a title.
    if (layout.names.size() == 1 && grid.width() > 1 && grid.body(1) != CellKind::empty) {
      layout.has_header = false;
      layout.names.clear();
    }
  }
  layout.usual_width = grid.width();
  for (std::size_t i = 0; i < layout.first_row; ++i) {
    if (grid[i].cells[0] == "#group") {
      for (const std::string& cell : grid[i].cells) layout.tags.push_back(cell == "true");
    }
    layout.lost_rows += grid[i].values() > 0 && grid[i].values() == grid[i].filled() && i != header;
  }
  layout.names.resize(std::max(layout.names.size(), grid.width()));
  return layout;
}

}  // namespace tailwatch::table
