#include "table/split.hpp"

#include "table/limits.hpp"
#include "table/text.hpp"
#include "table/time_text.hpp"

namespace tailwatch::table {
namespace {

constexpr std::size_t max_quoted_bytes = 4096;  ///< Of a cell with line breaks in it.

bool borders_cell(char c) { return is_space(c) || c == ',' || c == ';' || c == '|'; }

/// Of the quote that closes the one at `open`; npos if there is none.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t at = text.find('"', open + 1);
  while (at != text.npos && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

struct RowEnd {
  std::size_t at = 0;
  bool several_lines = false;
  bool wants_more = false;  ///< A quote is open at the end of the text.
};

RowEnd find_row_end(std::string_view block) {
  RowEnd end{block.find('\n')};
  for (std::size_t open = 0; (open = block.substr(0, end.at).find('"', open)) != block.npos; ++open) {
    if (open > 0 && !borders_cell(block[open - 1]) && !block.substr(0, open).ends_with("\ufeff")) continue;
    const std::size_t reach = std::max(end.at, open + max_quoted_bytes);
    const std::size_t close = closing_quote(block.substr(0, reach), open);
    if (close == block.npos) return {end.at, end.several_lines, reach > block.size()};
    if (close > end.at) {
      if (!borders_cell(block[close + 1]) || close > max_line_bytes) break;
      end.at = block.find('\n', close);
      end.several_lines = true;
    }
    open = close;
  }
  return end;
}

}  // namespace

bool next_delimited_row(Lines& lines, std::string_view& row) {
  if (lines.block().empty()) return false;
  RowEnd end = find_row_end(lines.block());
  while (end.wants_more && lines.extend()) end = find_row_end(lines.block());
  row = lines.block().substr(0, end.at);
  lines.consume(end.at + 1,
                end.several_lines ? static_cast<std::uint64_t>(std::ranges::count(row, '\n')) + 1 : 1);
  return true;
}

void Splitter::split(std::string_view row, std::vector<Cell>& cells) {
  cells.clear();
  unquoted_.clear();
  if (unquoted_.capacity() < row.size()) unquoted_.reserve(row.size());
  const bool spaced = separator_ == ' ';
  if (row.starts_with("\ufeff")) row.remove_prefix(3);
  if (spaced) row = trim(row);

  // A serial monitor puts its own clock and an arrow before each line.
  if (const std::size_t arrow = row.substr(0, 20).find(" -> ");
      arrow != row.npos && parse_time(row.substr(0, arrow))) {
    cells.push_back({row.substr(0, arrow)});
    row.remove_prefix(arrow + 4);
  }
  const auto separator_from = [&](std::size_t from) {
    if (!spaced) return std::min(row.find(separator_, from), row.size());
    while (from < row.size() && row[from] != ' ' && row[from] != '\t') ++from;
    return from;
  };
  for (std::size_t at = 0; at <= row.size() && cells.size() <= max_columns;) {
    while (at < row.size() && (row[at] == ' ' || (spaced && row[at] == '\t'))) ++at;
    std::size_t end = separator_from(at);
    std::string_view text = row.substr(at, end - at);
    const std::size_t close = text.starts_with('"') ? closing_quote(row, at) : row.npos;
    if (close != row.npos && trim(row.substr(close + 1, separator_from(close) - close - 1)).empty()) {
      end = separator_from(close);
      text = row.substr(at + 1, close - at - 1);
      if (text.find('"') != text.npos || text.find('\r') != text.npos) {
        const std::size_t start = unquoted_.size();
        for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2U : 1U) {
          if (text[i] != '\r') unquoted_ += text[i];
        }
        text = std::string_view(unquoted_).substr(start);
      }
    }
    cells.emplace_back().text = trim(text);
    at = end + 1;
  }
}

}  // namespace tailwatch::table
