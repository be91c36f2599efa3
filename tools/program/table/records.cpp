#include "table/records.hpp"

#include <fmt/format.h>

#include <set>

#include "cli/console.hpp"
#include "table/delimited_records.hpp"
#include "table/limits.hpp"
#include "table/named_records.hpp"
#include "table/split.hpp"
#include "table/text.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {
namespace {

struct FirstRows {
  std::vector<std::string> texts;
  std::vector<std::uint64_t> lines;
  bool all = false;  ///< No more are at hand.
};

FirstRows first_rows(Lines& lines, std::size_t most) {
  FirstRows rows;
  lines.rewind();
  std::string_view row;
  for (std::size_t bytes = 0; rows.texts.size() < most && (bytes < 1000 * most || rows.texts.size() < 12);
       bytes += row.size()) {
    const std::uint64_t line = lines.number() + 1;
    rows.all = !next_delimited_row(lines, row);
    if (rows.all) break;
    rows.texts.emplace_back(row);
    rows.lines.push_back(line);
  }
  return rows;
}

[[noreturn]] void refuse_width(const std::string& name) {
  throw DataError(fmt::format("{} has more than the limit of {} columns", name, max_columns));
}

[[noreturn]] void refuse_one_object(const std::string& name) {
  throw DataError(name +
                  " is one JSON object with its rows inside; give them as an array of records, as "
                  "pandas does with orient=\"records\" and jq with '.data'");
}

void refuse_other_files(const FirstRows& rows, const std::string& name) {
  std::size_t bytes = 0, controls = 0;
  for (const std::string& row : rows.texts) {
    bytes += row.size();
    controls += static_cast<std::size_t>(std::ranges::count_if(
        row, [](unsigned char c) { return c > 0 && c < ' ' && !is_space(static_cast<char>(c)); }));
  }
  if (rows.texts.empty()) return;
  for (const char separator : {',', ';', '\t'}) {
    if (static_cast<std::size_t>(std::ranges::count(rows.texts[0], separator)) < max_columns) continue;
    if (rows.texts.size() == 1 && rows.texts[0].starts_with('{')) refuse_one_object(name);
    refuse_width(name);
  }
  if (rows.texts[0].starts_with("PK\x03\x04") || rows.texts[0].starts_with("\u00d0\u00cf\x11\u00e0")) {
    throw DataError(name + " is a workbook or a zip archive; save its table as CSV");
  }
  if (controls > 16 && controls > bytes / 20)
    throw DataError(name + " is not text, so it cannot be read as a table");
  const auto opens_array = [](const std::string& a, const std::string& b) {
    return trim(a) == "[" && trim(b) == "{";
  };
  if (std::ranges::adjacent_find(rows.texts, opens_array) != rows.texts.end())
    throw DataError(name + " has other text before its JSON; take that out");
  const std::string_view first = trim(rows.texts[0]);
  if (first == "[" || first == "{")
    throw DataError(name + " is JSON, but not an array of records such as [{\"a\": 1}, {\"a\": 2}]");
}

/// One object with whole columns in it would be one sample of as many channels.
void refuse_columns_in_one_object(const FirstRows& rows, const std::string& name) {
  const auto filled = [](const std::string& row) { return !trim(row).empty(); };
  if (std::ranges::count_if(rows.texts, filled) != 1) return;
  NamedParser parser;
  if (parser.parse(Form::json_lines, trim(*std::ranges::find_if(rows.texts, filled))) != nullptr) return;
  const auto is_item = [](const Field& field) {
    for (std::size_t dot = 0; (dot = field.name.find('.', dot)) != field.name.npos;) {
      ++dot;
      if (dot < field.name.size() && is_digit(field.name[dot])) return true;
    }
    return false;
  };
  if (std::ranges::count_if(parser.fields(), is_item) > 8) refuse_one_object(name);
}

/// A named form, if most of the last rows are in it.
std::optional<Form> find_named_form(const FirstRows& rows, bool final) {
  NamedParser parser;
  for (const Form form : {Form::json_lines, Form::line_protocol, Form::pairs}) {
    std::size_t tried = 0, read = 0;
    std::set<std::string> names;
    bool repeats = false;
    for (auto row = rows.texts.rbegin(); row != rows.texts.rend() && tried < 30; ++row) {
      const std::string_view text = trim(*row);
      if (text.empty() || text.starts_with('#')) continue;
      ++tried;
      if (parser.parse(form, text) != nullptr) continue;
      const std::span<const Field> fields = parser.fields();
      // "a=1 b=2" and "12:00:01 a=1" are valid line protocol, but are meant as pairs.
      if (form == Form::line_protocol && fields[0].text.find_first_of("=:") != text.npos) continue;
      if (form == Form::pairs &&
          std::ranges::none_of(fields, [](const Field& f) { return looks_like_number(f.text); })) {
        continue;
      }
      ++read;
      for (const Field& field : fields) repeats |= !names.emplace(field.name).second;
    }
    // "Interval: 10" may be a title, until a name comes round again.
    if (2 * read > tried && (form != Form::pairs || repeats || (final && read == tried))) return form;
    if (form == Form::json_lines && read > 0 && 4 * read >= tried) return form;
  }
  return std::nullopt;
}

[[noreturn]] void refuse_without_rows(const FirstRows& rows, const std::string& name) {
  const auto filled =
      std::ranges::find_if(rows.texts, [](const std::string& row) { return !trim(row).empty(); });
  if (filled == rows.texts.end() && rows.all) throw DataError(name + " is empty");
  if (NamedParser parser;
      filled != rows.texts.end() && (trim(*filled)[0] == '{' || trim(*filled).starts_with("[["))) {
    if (const char* problem = parser.parse(Form::json_lines, *filled)) {
      throw DataError(fmt::format("{}: its first record cannot be read: {}", name, problem));
    }
  }
  throw DataError(
      rows.all ? name + " has no rows of numbers"
               : fmt::format("{} has no row of numbers in its first {} lines", name, rows.texts.size()));
}

}  // namespace

std::size_t Records::place_of(std::string_view name) {
  if (const auto found = places_.find(name); found != places_.end()) return found->second;
  if (columns_.size() == max_columns) refuse_width(lines_.input().name());
  columns_.emplace_back().name = name;
  return places_[std::string(name)] = columns_.size() - 1;
}

std::unique_ptr<Records> open_records(Lines& lines, const Options& options, Summary& summary) {
  using namespace std::chrono_literals;
  const std::string& name = lines.input().name();
  lines.wait_for_line();
  lines.gather(10ms, std::size_t{1} << 20);
  for (std::size_t most = 200;;) {
    const FirstRows rows = first_rows(lines, most);
    refuse_other_files(rows, name);
    const bool final = !rows.all || lines.finite();
    if (const auto form = options.separator.empty() ? find_named_form(rows, final) : std::nullopt) {
      if (rows.all && lines.finite() && options.channels.empty()) refuse_columns_in_one_object(rows, name);
      return std::make_unique<NamedRecords>(lines, *form);
    }
    if (const std::optional<Layout> layout =
            lines.input().is_json_document() ? std::nullopt : find_layout(rows.texts, options)) {
      if (layout->doubtful_separator) {
        throw DataError(fmt::format(
            "{}, line {}: \"{}\" may be one number or two; say which with --decimal comma or --separator "
            "comma",
            name, rows.lines[layout->first_row], printable(trim(rows.texts[layout->first_row]))));
      }
      // Without a header, or with few rows in a long sample, what looks like rows may be a logger's preamble.
      const std::size_t found = rows.texts.size() - layout->first_row;
      if (final || layout->has_header || found > 1) {
        const bool sure = rows.all || most >= max_lines_before_rows || 2 * found > rows.texts.size();
        if (sure) return std::make_unique<DelimitedRecords>(lines, *layout, rows.lines, summary);
      }
    }
    if (!rows.all && most < max_lines_before_rows) {
      most = std::min(4 * most, max_lines_before_rows);
    } else if (rows.all && lines.wait_for_line()) {
      lines.gather(10ms, max_survey_bytes);
    } else {
      refuse_without_rows(rows, name);
    }
  }
}

}  // namespace tailwatch::table
