#include "table/sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/console.hpp"
#include "cli/stop.hpp"
#include "table/names.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {
namespace {

double share_of_steps(const std::vector<double>& numbers, double sign) {
  std::size_t count = 0;
  for (std::size_t i = 1; i < numbers.size(); ++i) count += sign * (numbers[i] - numbers[i - 1]) > 0;
  return count == 0 ? 0 : static_cast<double>(count) / static_cast<double>(numbers.size() - 1);
}

void collect_cells(Records& records, const Missing& missing, Sample& sample) {
  constexpr std::size_t most_rows = 1000, most_cells = 30'000, least_rows = 12, late_cells = 12;
  std::vector<std::size_t> filled;
  std::size_t columns_filled = 0;
  bool room = true;
  records.rewind();
  for (Record record; (room ? records.next(record) : records.skim(record)) && !cli::stop_requested();) {
    if (record.cells.empty() || record.shifted) continue;
    if (!room && columns_filled == records.columns().size()) continue;
    sample.columns.resize(records.columns().size());
    filled.resize(sample.columns.size());
    room = room && (sample.rows < least_rows ||
                    (sample.rows < most_rows && sample.rows * filled.size() < most_cells));
    if (!room && records.form() == Form::delimited) break;
    for (std::size_t i = 0; i < filled.size(); ++i) {
      if (!room && filled[i] >= late_cells) continue;
      const Cell cell = record[i];
      if (!cell.is_number() && missing.has(cell.text)) continue;
      std::vector<std::string>& cells = sample.columns[i].cells;
      cells.resize(std::max(cells.size(), sample.rows));
      cells.push_back(cell.text.empty() ? fmt::format("{}", cell.number) : std::string(cell.text));
      columns_filled += ++filled[i] == late_cells;
    }
    sample.rows += room;
  }
  sample.columns.resize(records.columns().size());
  for (ColumnSample& column : sample.columns) column.cells.resize(std::max(column.cells.size(), sample.rows));
}

std::string usual_unit(const ColumnSample& column) {
  std::map<std::string_view, std::size_t> counts;
  for (const std::string& cell : column.cells) {
    if (!cell.empty()) ++counts[unit_after_number(cell)];
  }
  const auto usual = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return usual == counts.end() ? "" : std::string(usual->first);
}

/// A column's own cells settle its decimal mark if they can, then the user, and then the other columns.
void settle_notations(const Records& records, const Options& options, Sample& sample) {
  std::vector<MarkEvidence> evidence(sample.columns.size());
  MarkEvidence all;
  for (std::size_t i = 0; i < evidence.size(); ++i) {
    for (const std::string& cell : sample.columns[i].cells) evidence[i].add(cell);
    all.point += evidence[i].point;
    all.comma += evidence[i].comma;
  }
  const char given = options.decimal.empty() ? '\0' : options.decimal == "comma" ? ',' : '.';
  const bool semicolons = records.separator() == ';';
  for (std::size_t i = 0; i < evidence.size(); ++i) {
    const MarkEvidence& own = evidence[i];
    const std::string& name = records.columns()[i].name;
    const char written = own.doubtful_mark();
    // The values of a long table are of many sizes, so one says nothing of another.
    const bool one_series = !names_value(name) || evidence.size() < 3;
    const bool could_be_given = (given == ',' ? own.comma : own.point) > 0 || own.mark() == '\0' ||
                                !one_series || (given == '.' && own.doubtful_up_to() > 0);
    char mark = given != '\0' && could_be_given ? given : own.mark();
    const bool open = mark == '\0' && written != '\0';
    if (mark == '\0') mark = all.mark();

    const bool point_may_group = mark == '\0' && (semicolons || records.separator() == '\t');
    const bool suspect = open && one_series && (written == ',' ? mark != '.' : point_may_group);
    const std::size_t signs = suspect ? own.signs_of_thousands() : 0;
    if (signs == 1 || (open && signs == 0 && mark == '\0' && written == ',' && !semicolons)) {
      throw DataError(fmt::format(
          "{}: the {} of \"{}\" in column \"{}\" may mark decimals or thousands; give --decimal comma or "
          "--decimal point",
          records.lines().input().name(), written == ',' ? "comma" : "point", printable(own.doubtful),
          printable(name)));
    }
    if (signs > 1) mark = written == ',' ? '.' : ',';
    if (mark == '\0' && written == ',') mark = ',';

    Notation& notation = sample.columns[i].notation;
    notation = {mark == '\0' ? '.' : mark, mark != '\0', usual_unit(sample.columns[i])};
    if (mark == ',' && given == '\0' && one_series && signs == 0)
      notation.doubtful_up_to = own.doubtful_up_to();
    sample.decimal_comma |= mark == ',';
    if (open && (mark == ',' || signs > 1) && sample.assumption.empty()) {
      sample.assumption = fmt::format(
          "\"{}\" in column \"{}\" is read as {}; --decimal {} reads it the other way", own.doubtful, name,
          notation.read(own.doubtful).value_or(no_value), mark == ',' ? "point" : "comma");
    }
  }
}

}  // namespace

std::size_t ColumnSample::distinct() const {
  std::set<std::string_view> seen(cells.begin(), cells.end());
  return seen.size() - seen.count("");
}

bool ColumnSample::is_numeric() const {
  if (numbers.empty() || numbers.size() >= texts) return !numbers.empty();
  // A sensor that mostly prints one or two error codes.
  std::set<double> seen;
  for (const double number : numbers) seen.insert(std::isnan(number) ? 0 : number);
  return seen.size() >= 3 && distinct() <= seen.size() + 2;
}

bool ColumnSample::is_whole() const {
  return std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); });
}

double ColumnSample::rising() const { return share_of_steps(numbers, 1); }
double ColumnSample::falling() const { return share_of_steps(numbers, -1); }

bool ColumnSample::ticks() const {
  if (numbers.size() < 2) return true;
  if (rising() < (numbers.size() < 50 ? 1 : 0.95)) return false;
  std::vector<double> steps;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    if (numbers[i] > numbers[i - 1]) steps.push_back(numbers[i] - numbers[i - 1]);
  }
  std::ranges::sort(steps);
  return steps[steps.size() * 3 / 4] <= 2 * steps[steps.size() / 4];
}

Sample take_sample(Records& records, const Options& options) {
  Sample sample;
  collect_cells(records, Missing(options.missing), sample);
  settle_notations(records, options, sample);
  for (ColumnSample& column : sample.columns) {
    for (const std::string& cell : column.cells) {
      if (cell.empty()) continue;
      const std::optional<double> number = column.notation.read(cell);
      if (number) column.numbers.push_back(*number);
      column.texts += !number;
    }
  }
  return sample;
}

}  // namespace tailwatch::table
