#include "table/record_reading.hpp"

#include <fmt/format.h>

#include "table/csv_text.hpp"
#include "table/text.hpp"

namespace tailwatch::table {
namespace {

std::string excerpt(std::string_view text) {
  return fmt::format("\"{}{}\"", text.substr(0, 40), text.size() > 40 ? "..." : "");
}

}  // namespace

RecordReading::RecordReading(Records& records, const Plan& plan, const Options& options)
    : records_(records),
      plan_(plan),
      channels_given_(!options.channels.empty()),
      known_columns_(plan.notations.size()) {
  if (plan.stream) text_places_.push_back(*plan.stream);
  text_places_.insert(text_places_.end(), plan.extras.begin(), plan.extras.end());
}

Time RecordReading::time_of(const Record& record) {
  // The records of a long table mostly repeat the time of the one before.
  if (!plan_.is_long || plan_.time.places.size() != 1) return plan_.time.read(record);
  const std::string_view text = record[plan_.time.places[0]].text;
  if (text.empty()) return plan_.time.read(record);
  if (text != last_time_text_) {
    last_time_text_ = text;
    last_time_ = plan_.time.read(text);
  }
  return last_time_;
}

bool RecordReading::accept(const Record& record, Time& time, Batch& batch) {
  const auto skip = [&](std::string_view reason) {
    batch.report(Problem::Kind::skipped_line, fmt::format("{} is skipped: {}", where(record), reason));
    return false;
  };
  if (record.cells.empty()) return !record.problem.empty() && skip(record.problem);
  if (records_.columns().size() > known_columns_) report_new_columns(record, batch);

  time = time_of(record);
  if (!time) {
    const auto has_number = [&](const Cell& cell) {
      return cell.is_number() || (!plan_.missing.has(cell.text) && looks_like_number(cell.text));
    };
    if (std::ranges::none_of(record.cells, has_number)) {
      const auto text =
          std::ranges::find_if(record.cells, [&](const Cell& cell) { return !plan_.missing.has(cell.text); });
      if (text == record.cells.end()) return false;
      const auto place =
          std::min(static_cast<std::size_t>(text - record.cells.begin()), records_.columns().size() - 1);
      batch.report(Problem::Kind::skipped_line,
                   fmt::format("{}: {} is not a number, and the line has none, so it is skipped",
                               where(record, place), excerpt(text->text)));
      return false;
    }
    if (is_summary(record)) return skip("it sums up other rows");
    std::string joined;
    if (const std::string_view text = plan_.time.text(record, joined); !plan_.missing.has(text)) {
      batch.report(Problem::Kind::bad_cell,
                   fmt::format("{}: {} is not a time", where(record, plan_.time.places[0]), excerpt(text)));
    }
  }
  if (!record.problem.empty()) {
    batch.report(Problem::Kind::other,
                 fmt::format("{}: {}{}", where(record), record.problem,
                             record.shifted ? ", so its values are read as missing" : ""));
  }
  return true;
}

double RecordReading::read_text(const Record& record, std::size_t place, const Notation& notation,
                                Batch& batch) const {
  if (record.shifted) return no_value;
  const Cell cell = record[place];
  if (const std::optional<double> number = notation.read(cell, plan_.missing)) return *number;
  const bool doubtful = Notation{notation.decimal_mark, true, notation.unit}.read(cell.text).has_value();
  batch.report(
      Problem::Kind::bad_cell,
      fmt::format("{}: {} {}; read as missing", where(record, place), excerpt(cell.text),
                  doubtful ? "may have decimals or thousands, which --decimal settles" : "is not a number"));
  return no_value;
}

std::string_view RecordReading::text(const Record& record, std::size_t place, std::string& scratch) const {
  const Cell cell = record[place];
  if (cell.is_number() && cell.text.empty()) return scratch = fmt::format("{}", cell.number);
  // "none" and "unknown" are fair names for a class or a machine.
  const bool missing = plan_.missing.has(cell.text) && !is_one_of(cell.text, {"none", "unknown", "missing"});
  return missing ? "" : without_formula_guard(cell.text);
}

std::string RecordReading::where(const Record& record) const {
  return records_.lines().input().place(record.line);
}

std::string RecordReading::where(const Record& record, std::size_t place) const {
  const std::string& name = records_.columns()[place].name;
  return records_.separator() != '\0' ? fmt::format("line {}, column {} ({})", record.line, place + 1, name)
                                      : fmt::format("{}, column {}", where(record), excerpt(name));
}

bool RecordReading::is_summary(const Record& record) const {
  for (std::size_t place = 0; place < record.cells.size(); ++place) {
    std::string_view text = record[place].text;
    if (text.empty()) continue;
    if (text.ends_with(':')) text.remove_suffix(1);
    // In a table with no times, a column of text may hold these words in earnest.
    const bool out_of_place = !plan_.time.places.empty() || std::ranges::count(plan_.values, place) > 0;
    return records_.form() == Form::delimited &&
           (is_one_of(text, {"total", "totals", "grand total"}) ||
            (out_of_place &&
             is_one_of(text, {"sum", "average", "avg", "mean", "min", "max", "minimum", "maximum"})));
  }
  return false;
}

void RecordReading::report_new_columns(const Record& record, Batch& batch) {
  for (; known_columns_ < records_.columns().size(); ++known_columns_) {
    if (channels_given_) continue;
    batch.report(Problem::Kind::other,
                 fmt::format("{}: {} is new, and is left out; --channels can name it from the start",
                             where(record), excerpt(records_.columns()[known_columns_].name)));
  }
}

}  // namespace tailwatch::table
