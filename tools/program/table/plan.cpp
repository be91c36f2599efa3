#include "table/plan.hpp"

#include <fmt/format.h>

#include <set>

#include "cli/console.hpp"
#include "cli/stop.hpp"
#include "table/names.hpp"
#include "table/text.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {
namespace {

bool counts_rows(const Column& column, const ColumnSample& sample, bool first) {
  const std::vector<double>& numbers = sample.numbers;
  if (!sample.is_whole() || (!column.named && !first)) return false;
  const Hint hint = column.named ? counter_hint(column.name) : Hint::none;
  if (hint == Hint::strong)
    return sample.falling() <= 0.1 && (sample.rising() > 0 || numbers.size() < rows_to_trust_a_trend);
  std::size_t by_one = 0;
  for (std::size_t i = 1; i < numbers.size(); ++i) by_one += numbers[i] - numbers[i - 1] == 1;
  const bool steps_by_one = 20 * by_one >= 19 * (numbers.size() - 1);
  return hint == Hint::weak && steps_by_one && (first || numbers.size() >= rows_to_trust_a_trend);
}

class Planner {
 public:
  Planner(Records& records, const Sample& sample, const Options& options, Summary& summary)
      : records_(records),
        sample_(sample),
        options_(options),
        summary_(summary),
        free_(sample.columns.size(), true) {}

  Plan make() {
    plan_.missing = Missing(options_.missing);
    plan_.extras_notation = {sample_.decimal_comma ? ',' : '.', sample_.decimal_comma, ""};
    if (!options_.stream_by.empty()) plan_.stream = claim(options_.stream_by);
    for (const std::string& name : options_.extras) plan_.extras.push_back(claim(name));
    // The channels of a long table are series, so its columns cannot be claimed yet.
    const bool by_column =
        !options_.channels.empty() && records_.form() != Form::line_protocol &&
        std::ranges::all_of(options_.channels, [&](const auto& name) { return find(name).has_value(); }) &&
        !(options_.channels.size() == 1 && names_value(options_.channels[0]) && find_series_name());
    if (by_column) {
      for (const std::string& name : options_.channels) plan_.values.push_back(claim(name));
    }
    const auto chosen_time = options_.time.empty() ? std::nullopt : std::optional(claim(options_.time));
    for (const std::string& name : options_.ignore) {
      if (const auto place = find(name); place && free_[*place]) leave_out(*place, "named by --ignore");
    }
    take_time(chosen_time);
    if (!by_column) {
      find_keys();
      take_values();
    } else if (const std::optional<std::size_t> machines = find_machines()) {
      refuse_or_pool(*machines);
    }
    for (std::size_t i = 0; i < free_.size(); ++i) {
      if (free_[i]) leave_out(i, "not among the chosen channels");
    }
    if (!plan_.is_long) find_order();
    for (const ColumnSample& column : sample_.columns) plan_.notations.push_back(column.notation);
    plan_.notations.resize(records_.columns().size());
    return std::move(plan_);
  }

 private:
  [[nodiscard]] const Column& column(std::size_t place) const { return records_.columns()[place]; }
  [[nodiscard]] const std::string& input() const { return records_.lines().input().name(); }

  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
    if (records_.has_column(name)) return records_.place_of(name);
    for (std::size_t i = 0; i < free_.size(); ++i) {
      if (same_but_for_case(column(i).name, name)) return i;
    }
    return std::nullopt;
  }

  std::size_t claim(const std::string& name) {
    if (const std::optional<std::size_t> place = find(name)) {
      if (*place < free_.size()) free_[*place] = false;
      return *place;
    }
    if (records_.form() != Form::delimited && !records_.lines().finite()) return records_.place_of(name);
    std::string known;
    for (std::size_t i = 0; i < free_.size() && known.size() < 300; ++i)
      known += (i > 0 ? ", " : "") + column(i).name;
    throw DataError(printable(fmt::format("{} has no column \"{}\"; it has {}{}", input(), name, known,
                                          known.size() < 300 ? "" : " and more")));
  }

  void leave_out(std::size_t place, std::string_view reason, bool warn = false) {
    free_[place] = false;
    if (!column(place).named && sample_.columns[place].filled() == 0) return;
    summary_.left_out.push_back({column(place).name, std::string(reason)});
    if (warn && options_.explain) {
      summary_.warnings.push_back(
          fmt::format("\"{}\" is left out ({}); --channels can name it", column(place).name, reason));
    }
  }

  void take_time(std::optional<std::size_t> chosen) {
    if (chosen && *chosen >= free_.size())
      throw DataError(fmt::format("{} begins with no \"{}\"", input(), options_.time));
    plan_.time = find_time(records_, sample_, free_, chosen, options_, summary_);
    for (const std::size_t place : plan_.time.places) {
      free_[place] = false;
      summary_.time_column += (summary_.time_column.empty() ? "" : " + ") + column(place).name;
    }
  }

  void find_order() {
    std::vector<std::int64_t> times;
    Record record;
    record.cells.resize(sample_.columns.size());
    bool dated = true;
    for (std::size_t row = 0; row < sample_.rows; ++row) {
      for (const std::size_t place : plan_.time.places)
        record.cells[place].text = sample_.columns[place].cells[row];
      const Time time = plan_.time.read(record);
      if (!time) continue;
      if (!times.empty() && time.nanoseconds > times.back()) return;
      times.push_back(time.nanoseconds);
      dated &= time.kind != Time::Kind::elapsed;
    }
    // One step back is a clock being set, or midnight. A count that falls may be the time that is left.
    const auto different = static_cast<std::size_t>(std::unique(times.begin(), times.end()) - times.begin());
    const bool sure = different >= (dated && records_.lines().finite() ? 3 : rows_to_trust_a_trend);
    plan_.newest_first = sure && (dated || plan_.time.unit == 0);
    if (plan_.newest_first)
      summary_.warnings.emplace_back("the newest row comes first, so the rows are read from the last");
  }

  /// Whether the column's values take turns, or cover the same times one after another.
  [[nodiscard]] bool mixes_machines(std::size_t place) const {
    std::set<std::string> seen;
    std::string last, last_time, joined;
    records_.rewind();
    for (Record record; records_.skim(record) && seen.size() < max_columns && !cli::stop_requested();) {
      const Cell cell = record[place];
      const std::string number = cell.is_number() && cell.text.empty() ? fmt::format("{}", cell.number) : "";
      const std::string_view name = number.empty() ? cell.text : number;
      if (plan_.missing.has(name) || !record.problem.empty()) continue;
      const std::string_view time = plan_.time.text(record, joined);
      if (name != last) {
        const Time before = plan_.time.read(last_time), now = plan_.time.read(time);
        if (!now && !plan_.time.places.empty()) continue;
        if (!seen.emplace(name).second || (before && now.nanoseconds <= before.nanoseconds)) return true;
        last = name;
      }
      last_time = time;
    }
    return false;
  }

  /// A column that says which of several machines each row is from, where nothing keeps them apart yet.
  [[nodiscard]] std::optional<std::size_t> find_machines() const {
    for (std::size_t i = 0; i < free_.size() && !plan_.stream && !plan_.time.places.empty(); ++i) {
      const ColumnSample& cells = sample_.columns[i];
      if (!names_machine(column(i).name) || !could_be_key(i)) continue;
      if (cells.is_numeric() && !names_identifier(column(i).name)) continue;
      if (2 * cells.distinct() <= sample_.rows && mixes_machines(i)) return i;
    }
    return std::nullopt;
  }

  /// Labelled rows are often pooled on purpose. Otherwise one monitor would take each change of machine for
  /// an event.
  void refuse_or_pool(std::size_t place) {
    const std::string advice = printable(
        fmt::format("\"{0}\" names several machines; --stream-by {0} keeps them apart", column(place).name));
    if (!plan_.extras.empty()) return summary_.warnings.push_back(advice);
    throw DataError(fmt::format("{}: {}, and --ignore {} takes them as one", input(), advice,
                                printable(column(place).name)));
  }

  [[nodiscard]] std::optional<std::size_t> find_free(bool (*test)(std::string_view)) const {
    for (std::size_t i = 0; i < free_.size(); ++i) {
      if (free_[i] && test(column(i).name)) return i;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool could_be_key(std::size_t place) const {
    const ColumnSample& cells = sample_.columns[place];
    if (!free_[place] || cells.filled() == 0 || holds_written_times(cells)) return false;
    const std::string& name = column(place).name;
    return !cells.is_numeric() || (cells.is_whole() && (names_identifier(name) || names_series(name)));
  }

  [[nodiscard]] std::optional<std::size_t> find_series_name() const {
    for (std::size_t i = 0; i < free_.size(); ++i) {
      if (could_be_key(i) && names_series(column(i).name)) return i;
    }
    return std::nullopt;
  }

  /// Whether many records share a time, and this column tells them apart.
  [[nodiscard]] bool separates_equal_times(std::size_t place) const {
    std::set<std::string> times, pairs;
    for (std::size_t row = 0; row < sample_.rows; ++row) {
      std::string time;
      for (const std::size_t part : plan_.time.places) time += sample_.columns[part].cells[row] + '\n';
      times.insert(time);
      pairs.insert(time + sample_.columns[place].cells[row]);
    }
    return !plan_.time.places.empty() && 10 * times.size() <= 7 * sample_.rows &&
           10 * pairs.size() >= 9 * sample_.rows &&
           2 * sample_.columns[place].distinct() <= std::max<std::size_t>(sample_.rows, 20);
  }

  /// A long table with one column of values and one that names them.
  bool find_named_series() {
    const std::optional<std::size_t> name = find_series_name(), value = find_free(names_value);
    if (!name || !value ||
        (!sample_.columns[*value].is_numeric() && same_but_for_case(column(*value).name, "state") &&
         std::ranges::count(free_, true) > 3)) {
      return false;
    }
    free_[*name] = free_[*value] = false;
    plan_.values = {*value};
    for (std::size_t i = 0; i < free_.size(); ++i) {
      if (free_[i] && names_remark(column(i).name) && !column(i).tag) leave_out(i, "a remark on the values");
      const bool repeats = sample_.columns[i].distinct() <= std::max<std::size_t>(sample_.rows / 2, 3);
      if (is_tag(i) || (could_be_key(i) && repeats && answer_hint(column(i).name) == Hint::none))
        plan_.keys.push_back(i);
    }
    plan_.keys.push_back(*name);
    return plan_.last_key_is_name = true;
  }

  [[nodiscard]] bool is_tag(std::size_t place) const {
    return free_[place] && column(place).tag && !holds_written_times(sample_.columns[place]);
  }

  bool find_tags() {
    for (std::size_t i = 0; i < free_.size(); ++i) {
      if (is_tag(i)) plan_.keys.push_back(i);
    }
    if (records_.form() != Form::delimited || plan_.keys.empty())
      return records_.form() == Form::line_protocol;
    if (const auto table = find("table"); table && free_[*table]) leave_out(*table, "an identifier");
    return true;
  }

  void find_keys() {
    const bool found = (records_.form() != Form::line_protocol && find_named_series()) || find_tags();
    if (!found && plan_.extras.empty() && !plan_.stream) {
      for (std::size_t i = 0; i < free_.size() && plan_.keys.empty(); ++i) {
        if (could_be_key(i) && !names_remark(column(i).name) && separates_equal_times(i))
          plan_.keys.push_back(i);
      }
      if (const auto machines = plan_.keys.empty() ? find_machines() : std::nullopt)
        plan_.keys.push_back(*machines);
      if (!plan_.keys.empty()) {
        summary_.warnings.push_back(fmt::format(
            "each \"{}\" has channels of its own, in one monitor; --stream-by would give each a monitor",
            column(plan_.keys[0]).name));
      }
    } else if (const auto machines = found ? std::nullopt : find_machines()) {
      refuse_or_pool(*machines);
    }
    for (const std::size_t place : plan_.keys) free_[place] = false;
    // A sketch that prints one pair on each line spreads a sample over several.
    std::size_t filled = 0;
    for (const ColumnSample& cells : sample_.columns) filled += cells.filled();
    const bool spread =
        records_.form() == Form::pairs && plan_.time.places.empty() && filled < 2 * sample_.rows;
    plan_.is_long = !plan_.keys.empty() || records_.form() == Form::line_protocol || spread;
  }

  void take_values() {
    if (!plan_.is_long && !options_.channels.empty()) {
      for (const std::string& name : options_.channels) plan_.values.push_back(claim(name));
      return;
    }
    for (std::size_t i = 0; i < free_.size(); ++i) {
      if (free_[i]) judge(i);
      if (free_[i]) plan_.values.push_back(i);
      free_[i] = false;
    }
    if (!plan_.values.empty()) return;
    std::string reasons;
    for (const auto& [name, reason] : summary_.left_out) {
      if (reasons.size() < 300) reasons += fmt::format("; \"{}\": {}", name, reason);
    }
    throw DataError(printable(fmt::format("{} has no column of measurements{}", input(), reasons)));
  }

  /// Leaves a column out unless it holds measurements.
  void judge(std::size_t place) {
    const Column& about = column(place);
    const ColumnSample& cells = sample_.columns[place];
    const bool several = free_.size() > 1;
    const Hint answer = answer_hint(about.name), time = about.named ? time_hint(about.name) : Hint::none;
    if (answer == Hint::strong || (answer == Hint::weak && cells.is_whole()))
      return leave_out(place, "labels", answer == Hint::weak);
    if (cells.filled() == 0) {
      // A sensor may come on later; the separator at the end of each line brings nothing.
      const bool expected =
          records_.form() != Form::delimited || about.named || place + 1 < headerless_width();
      if (!expected || time == Hint::strong || plan_.last_key_is_name) leave_out(place, "empty");
    } else if (holds_written_times(cells)) {
      leave_out(place, "another time");
    } else if (!cells.is_numeric()) {
      const auto begins_with_digit = [](const std::string& cell) { return is_digit(cell[0]); };
      const bool suspect = !cells.numbers.empty() || time == Hint::strong ||
                           std::ranges::any_of(cells.cells, begins_with_digit);
      leave_out(place,
                time == Hint::strong ? "a time in an unknown form, which --time-format can describe" : "text",
                suspect);
    } else if (time == Hint::strong || (time == Hint::weak && is_clock(about, cells))) {
      leave_out(place, "another time", time == Hint::weak);
    } else if (!plan_.time.places.empty() && names_calendar_part(about.name) && cells.is_whole()) {
      leave_out(place, "a part of the time");
    } else if (several && counts_rows(about, cells, place == 0)) {
      leave_out(place, "a row counter", counter_hint(about.name) == Hint::weak);
    } else if (several && names_identifier(about.name) && cells.is_whole()) {
      leave_out(place, "an identifier");
    } else if (several && place == 0 && !about.named && cells.ticks() &&
               (column(1).named || cells.numbers.size() >= rows_to_trust_a_trend)) {
      leave_out(place, "a counter or a clock, which --time and --time-unit can describe", !column(1).named);
    } else if (records_.form() == Form::pairs && is_stray(place)) {
      leave_out(place, "on one line only", true);
    }
  }

  [[nodiscard]] static bool is_clock(const Column& about, const ColumnSample& cells) {
    const bool steady = cells.numbers.size() >= rows_to_trust_a_trend && cells.ticks();
    return (steady && about.name != "T") || epoch_unit(cells.numbers.back()) != 0;
  }

  /// A start-up message, or a name that lost its beginning when the port was opened.
  [[nodiscard]] bool is_stray(std::size_t place) const {
    if (sample_.columns[place].filled() != 1) return false;
    for (std::size_t later = place + 1; later < free_.size(); ++later) {
      if (column(later).name.ends_with(column(place).name) && !sample_.columns[place].cells[0].empty())
        return true;
      if (sample_.columns[later].filled() >= rows_to_trust_a_trend && sample_.columns[later].cells[0].empty())
        return true;
    }
    return false;
  }

  /// Up to the last column with a value; 0 if there is a header.
  [[nodiscard]] std::size_t headerless_width() const {
    std::size_t width = free_.size();
    while (width > 0 && sample_.columns[width - 1].filled() == 0) --width;
    return std::ranges::any_of(records_.columns(), &Column::named) ? 0 : width;
  }

  Records& records_;
  const Sample& sample_;
  const Options& options_;
  Summary& summary_;
  std::vector<bool> free_;
  Plan plan_;
};

/// Whether one more record of a live pipe could change the plan.
bool in_doubt(const Records& records, const Sample& sample, const Options& options) {
  if (sample.rows == 0) return true;
  if (sample.rows >= rows_to_trust_a_trend || !options.channels.empty() || !options.time.empty())
    return false;
  // A first column called "count" may count rows or particles.
  const Column& first = records.columns()[0];
  if (sample.rows < 3 && counter_hint(first.name) == Hint::weak && sample.columns[0].is_numeric()) {
    return counts_rows(first, sample.columns[0], true);
  }
  const bool headerless = std::ranges::none_of(records.columns(), &Column::named);
  return headerless && sample.columns.size() > 1 && sample.columns[0].is_numeric() &&
         sample.columns[0].ticks();
}

}  // namespace

Plan make_plan(Records& records, const Options& options, Summary& summary) {
  using namespace std::chrono_literals;
  if (records.form() != Form::delimited) records.lines().gather(50ms, max_survey_bytes);
  Sample sample = take_sample(records, options);
  while (in_doubt(records, sample, options) && records.lines().wait_for_line())
    sample = take_sample(records, options);
  if (sample.decimal_comma) summary.notes.emplace_back("numbers have a decimal comma");
  if (!sample.assumption.empty()) summary.warnings.push_back(sample.assumption);
  return Planner(records, sample, options, summary).make();
}

}  // namespace tailwatch::table
