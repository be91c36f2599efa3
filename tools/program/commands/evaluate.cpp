#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "commands/labels.hpp"
#include "session/session.hpp"
#include "tailwatch/detector/evaluation.hpp"
#include "tailwatch/detector/event_text.hpp"
#include "tailwatch/detector/model_text.hpp"

namespace tailwatch::commands {
namespace {

struct EvaluateOptions {
  session::SessionOptions session;
  std::string truth;
  std::vector<std::string> healthy;
  bool json = false;
};

bool marks_a_fault(std::string_view cell, const table::Reader& reader,
                   const std::vector<std::string>& healthy) {
  if (cell.empty() || reader.number(cell) == 0) return false;
  if (healthy.empty()) return !is_healthy_word(cell) && !is_negative_word(cell);
  return std::ranges::none_of(healthy, [cell](std::string_view word) { return boost::iequals(word, cell); });
}

double share(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

nlohmann::ordered_json evaluation_json(detector::Evaluation& result, const detector::Detector& detector) {
  const std::uint64_t caught = result.delays.size();
  nlohmann::ordered_json json{
      {"rows", result.scores.size()}, {"events", result.events}, {"events_caught", caught}};
  if (!result.delays.empty()) {
    std::ranges::sort(result.delays);
    const std::uint64_t median = result.delays[(result.delays.size() - 1) / 2];
    json["median_delay_samples"] = median;
    json["longest_delay_samples"] = result.delays.back();
    if (detector.sample_period() > 0)
      json["median_delay_seconds"] = static_cast<double>(median) * detector.sample_period();
  }
  json["episodes"] = result.pages;
  json["false_alarms"] = result.false_pages;
  json["false_alarms_promised"] =
      detector.monitor().false_alarm_rate() * static_cast<double>(result.healthy_rows);
  json["healthy_share_in_alarm"] = share(result.healthy_in_alarm, result.healthy_rows);
  if (const std::optional<double> average = result.average_precision()) {
    json["precision"] = share(caught, caught + result.false_pages);
    json["recall"] = share(caught, result.events);
    json["f1"] = share(2 * caught, caught + result.events + result.false_pages);
    json["average_precision"] = *average;
  }
  return json;
}

void run_evaluate(EvaluateOptions& options) {
  options.session.table.extras = {options.truth};
  cli::Output output;
  session::Session session(options.session, output);
  detector::Evaluation result;
  std::map<const detector::Detector*, detector::Evaluation::Track> tracks;
  while (const table::Row* row = session.next()) {
    detector::Detector& detector = session.detector_for(*row);
    result.add(tracks[&detector], marks_a_fault(row->extras.front(), session.reader(), options.healthy),
               detector.score(row->values, row->time, row->window));
  }
  if (result.scores.empty()) throw DataError(fmt::format("{} has no rows", session.reader().name()));
  if (result.healthy_rows == 0) {
    cli::tell(
        "No healthy row came after the warm-up. Healthy rows are 0 or empty in the truth; name other values "
        "with --healthy.");
  }
  const auto json = evaluation_json(result, session.detectors().begin()->second);
  output.write(options.json ? detector::json_line(json) + "\n" : detector::description_text(json));
  session.finish();
}

}  // namespace

cli::Command evaluate() {
  const auto options = std::make_shared<EvaluateOptions>();
  cli::Command command{"evaluate", "Measure events caught, delay and false alarms on a labelled recording",
                       "  tailwatch evaluate trial.csv --truth fault --model pump.twm",
                       session::command_options(options->session, false),
                       [options] { run_evaluate(*options); }};
  command.options.insert(
      command.options.begin() + 1,
      {{"--truth", &options->truth, "COL", "The column that marks faulty rows: 0 or empty is healthy", true},
       {"--healthy", &options->healthy, "A,B",
        "The words in it that mean healthy (default: ok, normal, false and the like)"},
       {"--json", &options->json, "", "Write JSON"}});
  return command;
}

}  // namespace tailwatch::commands
