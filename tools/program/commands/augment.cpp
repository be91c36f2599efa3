#include "tailwatch/fit/augment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "commands/labels.hpp"
#include "table/csv_text.hpp"
#include "table/load.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::commands {
namespace {

struct AugmentChoices {
  std::string input;
  std::string label;
  std::uint64_t count = 0;
  std::vector<std::string> classes;
  std::uint64_t seed = 1;
  table::Options table;
};

std::vector<int> wanted_classes(const AugmentChoices& choices, const fit::Classes& classes) {
  for (const std::string& name : choices.classes) {
    if (!std::ranges::binary_search(classes.names, name)) {
      throw DataError(fmt::format("column '{}' has no class '{}'; it has {}", choices.label, name,
                                  fmt::join(classes.names, ", ")));
    }
  }
  std::vector<int> wanted;
  for (int id = 0; id < classes.count(); ++id) {
    if (choices.classes.empty() ||
        std::ranges::count(choices.classes, classes.names[static_cast<std::size_t>(id)]) > 0)
      wanted.push_back(id);
  }
  return wanted;
}

/// Writes new rows under the input's own header, so that they can be appended to it.
class AugmentWriter {
 public:
  AugmentWriter(const table::Table& table, const table::Summary& summary, const std::string& label)
      : table_(table) {
    const auto has = [&](const std::string& name) { return std::ranges::count(summary.columns, name) > 0; };
    // A long or nested table's channels are not its columns.
    if (std::ranges::all_of(table.channels, has) && has(label)) {
      names_ = summary.columns;
    } else {
      names_ = table.channels;
      names_.push_back(label);
    }
    for (const std::string& name : names_) {
      const auto channel = std::ranges::find(table.channels, name);
      sources_.push_back(channel != table.channels.end() ? channel - table.channels.begin()
                         : name == label                 ? from_label
                         : name == summary.time_column && !table.times.empty() ? from_time
                                                                               : from_nothing);
    }
  }

  void write(std::span<const float> row, const std::string& label, Eigen::Index parent) {
    if (!names_.empty()) output_.write(table::csv_line(std::exchange(names_, {})));
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      if (i > 0) output_.write(",");
      if (sources_[i] >= 0) write_value(row, static_cast<std::size_t>(sources_[i]));
      if (sources_[i] == from_label) output_.write(table::csv_text(label));
      if (sources_[i] != from_time) continue;
      if (const Time& time = table_.times[static_cast<std::size_t>(parent)]) output_.write(to_string(time));
    }
    output_.write("\n");
  }

  void finish() { output_.flush(); }

 private:
  static constexpr std::ptrdiff_t from_label = -1;
  static constexpr std::ptrdiff_t from_time = -2;
  static constexpr std::ptrdiff_t from_nothing = -3;

  void write_value(std::span<const float> row, std::size_t channel) {
    if (std::isnan(row[channel])) return;
    if (table_.origins[channel] == 0) return output_.print("{}", row[channel] + 0.0F);
    output_.print("{:.15g}", double{row[channel]} + table_.origins[channel]);
  }

  const table::Table& table_;
  std::vector<std::string> names_;       ///< Until the header is written, with the first row.
  std::vector<std::ptrdiff_t> sources_;  ///< For each column, a channel or one of the constants above.
  cli::Output output_;
};

void run_augment(AugmentChoices& choices) {
  constexpr std::uint64_t most_rows = 100'000'000;
  if (choices.count == 0 || choices.count > most_rows) {
    throw cli::UsageError(fmt::format("--count must be from 1 to {}", fmt::group_digits(most_rows)));
  }
  cli::ProgressLine progress;
  choices.table.extras = {choices.label};
  choices.table.waveform.labelled = true;
  table::Reader reader(choices.input, choices.table);
  table::Table table = table::load(reader, std::ref(progress));
  const auto healthy = settle_healthy_rows(table.extras.front(), {});
  const fit::Classes classes = fit::name_classes(table.extras.front(), choices.label);
  std::vector<int> wanted = wanted_classes(choices, classes);
  // Rows with no label show what a new fault must not look like, but are no class of the user's.
  if (healthy && healthy->newly_labelled && choices.classes.empty())
    std::erase(wanted, classes.ids[healthy->places.front()]);

  const auto left_out = [&](int id, std::string_view reason) {
    const std::string text =
        fmt::format("class '{}' {}", printable(classes.names[static_cast<std::size_t>(id)]), reason);
    if (!choices.classes.empty()) throw DataError(text);
    cli::tell(fmt::format("Left out: {}.", text));
  };
  AugmentWriter writer(table, reader.summary(), choices.label);
  fit::augment(table.rows, classes,
               {choices.count, wanted, left_out, table.origins, choices.seed, std::ref(progress)},
               [&](std::span<const float> row, int id, Eigen::Index parent) {
                 writer.write(row, classes.names[static_cast<std::size_t>(id)], parent);
               });
  writer.finish();
}

}  // namespace

cli::Command augment() {
  const auto choices = std::make_shared<AugmentChoices>();
  cli::Command command{
      "augment",
      "Make new labelled extremes from a few examples, as CSV",
      "  tailwatch augment faults.csv --label fault --count 500 > more.csv\n"
      "  tailwatch augment faults.csv --label fault --count 200 --class cavitation",
      {{"INPUT", &choices->input, "FILE", "A table of labelled samples, or - for standard input", true},
       {"--label", &choices->label, "COL", "The column that holds each row's class", true},
       {"--count", &choices->count, "N", "How many rows to make, shared equally among the classes", true},
       {"--class", &choices->classes, "NAME", "Make rows of this class only; may be repeated"},
       {"--seed", &choices->seed, "N", "Seeds every random choice (default: 1)"}},
      [choices] { run_augment(*choices); }};
  cli::append(command.options, table::command_options(choices->table));
  return command;
}

}  // namespace tailwatch::commands
