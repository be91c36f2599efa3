#include "report/page.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/duration.hpp"
#include "report/sections.hpp"
#include "tailwatch/detector/model_text.hpp"
#include "tailwatch/fit/groups.hpp"
#include "tailwatch/wire/footprint.hpp"

namespace tailwatch::report {
namespace {

constexpr char page_template[] =
#include "page.inc"
    ;

/// Empty if the rows have no times and no period.
std::string duration_of(const Run& run, std::size_t first, std::size_t last) {
  const double period = run.detector->sample_period();
  const double seconds = run.times[first] && run.times[last]
                             ? seconds_between(run.times[first], run.times[last])
                             : period * static_cast<double>(last - first);
  return seconds >= 0 && seconds + period > 0 ? describe_duration(seconds + period) : "";
}

/// An event as `watch` gives it, with each channel's number, since names need not survive as JSON.
Json event_json(const detector::NamedEvent& named) {
  Json json = detector::to_json(named);
  std::size_t place = 0;
  for (const Cause& cause : named.event.causes()) json["channels"][place++]["index"] = cause.channel;
  return json;
}

Json episodes_json(const Run& run) {
  Json episodes = Json::array();
  for (const Episode& episode : run.episodes) {
    episodes.push_back({{"first", episode.first},
                        {"last", episode.last},
                        {"rarity", episode.rarity},
                        {"how_rare", detector::chance_words(episode.opening, episode.rarity)},
                        {"duration", duration_of(run, episode.first, episode.last)},
                        {"opening", event_json(episode.opening)},
                        {"superseded", episode.superseded},
                        {"closing", episode.closing ? event_json(*episode.closing) : Json()}});
  }
  return episodes;
}

Json rates_json(const Run& run) {
  const double rate = run.detector->monitor().false_alarm_rate();
  const double threshold = -std::log10(rate);
  std::size_t scored = 0, quiet = 0;
  for (std::size_t row = 0; row < run.rows(); ++row) {
    scored += !std::isnan(run.rarities[row]);
    quiet += !std::isnan(run.rarities[row]) && !run.alarms[row];
  }
  Json json{{"threshold", threshold},
            {"how_often", detector::return_period(threshold, run.detector->sample_period())},
            {"scored", scored},
            {"quiet", quiet},
            {"promised_episodes", rate * static_cast<double>(scored)},
            {"levels", Json::array()}};
  for (int level = 2; level < threshold - 0.3; ++level) {
    std::size_t observed = 0;
    for (std::size_t row = 0; row < run.rows(); ++row)
      observed += !run.alarms[row] && run.rarities[row] >= static_cast<float>(level);
    // A sample past the threshold is in an episode, and so is not counted.
    const double promised = static_cast<double>(quiet) * (std::pow(10, -level) - rate);
    if (promised >= 0.5)
      json["levels"].push_back({{"rarity", level}, {"promised", promised}, {"observed", observed}});
  }
  return json;
}

Json groups_json(const Run& run) try {
  const std::size_t stride = 1 + run.rows() * run.width / 4'000'000;
  const std::vector<double> origins = run.origins();
  const fit::Rows rows = fit::Rows::NullaryExpr(
      static_cast<Eigen::Index>(run.rows() / stride), static_cast<Eigen::Index>(run.width),
      [&](Eigen::Index row, Eigen::Index column) {
        const auto channel = static_cast<std::size_t>(column);
        const double offset = run.value(static_cast<std::size_t>(row) * stride, channel) - origins[channel];
        return static_cast<float>(std::clamp(offset, -1e38, 1e38));
      });
  Json found = Json::array();
  for (const fit::Group& group : fit::find_groups(rows).groups) {
    Json members = Json::array();
    for (const auto& [channel, side] : group.members)
      members.push_back({{"index", channel}, {"high", side == Side::upper}});
    if (found.size() < 24)
      found.push_back({{"members", members}, {"both_ways", group.both_ways}, {"weight", group.weight}});
  }
  return {{"found", found}, {"problem", ""}};
} catch (const DataError& error) {
  return {{"found", Json::array()}, {"problem", error.what()}};
}

Json device_json(const Run& run, const std::string& model_path) {
  const detector::SharedModel& model = run.detector->model();
  wire::ModelFile bare;
  bare.shape = run.detector->monitor().shape();
  const wire::Footprint footprint = wire::footprint(model ? *model : bare);
  return {{"model", std::filesystem::path(model_path).filename().string()},
          {"ram", footprint.ram},
          {"flash", model ? footprint.flash : 0},
          {"details", model ? detector::description_text(detector::describe_model(*model)) : ""}};
}

Json input_json(const Run& run, const table::Reader& reader) {
  const table::Summary summary = reader.summary();
  Json left_out = Json::array();
  for (const auto& [name, reason] : summary.left_out)
    left_out.push_back({{"name", name}, {"reason", reason}});
  // Only the file's own name: a report is made to be passed on.
  return {{"name", std::filesystem::path(reader.name()).filename().string() +
                       (run.stream.empty() ? "" : ", " + run.stream)},
          {"form", summary.form},
          {"rows", run.rows()},
          {"row_noun", reader.row_noun()},
          {"first_time", to_string(run.times.front())},
          {"last_time", to_string(run.times.back())},
          {"duration", duration_of(run, 0, run.rows() - 1)},
          {"period", run.detector->sample_period()},
          {"left_out", left_out},
          {"notes", summary.notes},
          {"bad_cells", summary.bad_cells},
          {"skipped_lines", summary.skipped_lines}};
}

}  // namespace

std::string make_page(const Run& run, const table::Reader& reader, const std::string& model_path) {
  const detector::SharedModel& model = run.detector->model();
  Json notices = Json::array();
  for (const detector::NamedEvent& notice : run.notices) notices.push_back(event_json(notice));
  const Json data{{"input", input_json(run, reader)},
                  {"channels", run.detector->channels()},
                  {"classes", model ? model->classes : std::vector<std::string>{}},
                  {"episode_count", run.episode_count},
                  {"episodes", episodes_json(run)},
                  {"notices", notices},
                  {"rates", rates_json(run)},
                  {"angles", angles_json(run)},
                  {"spectra", spectra_json(run)},
                  {"groups", groups_json(run)},
                  {"device", device_json(run, model_path)},
                  {"traces", traces_json(run)}};
  // With no "<", nothing in the data can end the element that holds it.
  const std::string text = boost::replace_all_copy(detector::json_line(data), "<", "\\u003c");
  return boost::replace_first_copy(std::string(page_template), "/*DATA*/", text);
}

}  // namespace tailwatch::report
