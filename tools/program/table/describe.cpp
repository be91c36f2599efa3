#include "table/describe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "cli/duration.hpp"

namespace tailwatch::table {
namespace {

/// The steps between samples, counted in bins 2% wide so that memory stays fixed.
class Steps {
 public:
  void add(double seconds) {
    if (seconds != last_) bin_ = &bins_[static_cast<int>(std::floor(50 * std::log(seconds)))];
    last_ = seconds;
    ++bin_->count;
    if (seconds != bin_->mean) bin_->mean += (seconds - bin_->mean) / static_cast<double>(bin_->count);
    ++count_;
  }
  [[nodiscard]] double median() const {
    std::uint64_t seen = 0;
    for (const auto& [key, bin] : bins_) {
      seen += bin.count;
      if (2 * seen >= count_) return bin.mean;
    }
    return 0;
  }
  [[nodiscard]] std::uint64_t longer_than(double seconds) const {
    std::uint64_t count = 0;
    for (const auto& [key, bin] : bins_) count += bin.mean > seconds ? bin.count : 0;
    return count;
  }

 private:
  struct Bin {
    std::uint64_t count = 0;
    double mean = 0;
  };
  std::map<int, Bin> bins_;
  double last_ = 0;
  Bin* bin_ = nullptr;  ///< Of the last step.
  std::uint64_t count_ = 0;
};

struct StreamSoFar {
  std::uint64_t rows = 0;
  Time last;
};

}  // namespace

Description describe(const std::string& path, Options options) {
  const bool split = !options.stream_by.empty();
  options.explain = false;
  Reader reader(path, std::move(options));
  Description seen;
  for (const std::string& name : reader.channels()) seen.channels.push_back({name});
  std::map<std::string, StreamSoFar, std::less<>> streams;
  Steps steps;
  cli::ProgressLine progress;
  while (const Row* row = reader.next()) {
    if (++seen.rows % 65536 == 0) progress("reading", reader.progress());
    for (std::size_t i = 0; i < row->values.size(); ++i) {
      if (!std::isfinite(row->values[i])) continue;
      Description::Channel& channel = seen.channels[i];
      ++channel.count;
      const double value =
          row->window != nullptr ? row->window->waveforms->reading(i, row->values[i]) : row->values[i];
      channel.min = std::min(channel.min, value);
      channel.max = std::max(channel.max, value);
    }
    auto found = split ? streams.find(row->stream) : streams.begin();
    if (found == streams.end()) found = streams.emplace(row->stream, StreamSoFar{}).first;
    StreamSoFar& stream = found->second;
    ++stream.rows;
    if (!row->time) continue;
    if (!seen.first_time) seen.first_time = row->time;
    if (stream.last) {
      const double step = seconds_between(stream.last, row->time);
      if (step > 0) steps.add(step);
      seen.repeated_times += step == 0;
      seen.steps_back += step < 0;
    }
    seen.last_time = stream.last = row->time;
  }
  seen.summary = reader.summary();
  seen.summary.notes.insert(seen.summary.notes.end(), seen.summary.warnings.begin(),
                            seen.summary.warnings.end());
  seen.sample_period = steps.median();
  seen.gaps = steps.longer_than(2.5 * seen.sample_period);
  if (split) {
    for (const auto& [name, stream] : streams) seen.streams.emplace_back(name, stream.rows);
  }
  return seen;
}

std::string to_json(const Description& description) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const Summary& summary = description.summary;
  Json json{{"rows", description.rows},
            {"first_time", or_null(to_string(description.first_time))},
            {"last_time", or_null(to_string(description.last_time))},
            {"sample_period", description.sample_period > 0 ? Json(description.sample_period) : Json()},
            {"channels", Json::array()},
            {"form", summary.form},
            {"time_column", or_null(summary.time_column)},
            {"left_out", Json::array()},
            {"gaps", description.gaps},
            {"repeated_times", description.repeated_times},
            {"steps_back", description.steps_back},
            {"bad_cells", summary.bad_cells},
            {"skipped_lines", summary.skipped_lines},
            {"notes", summary.notes}};
  for (const auto& [name, count, min, max] : description.channels) {
    json["channels"].push_back({{"name", name}, {"count", count}, {"min", min}, {"max", max}});
  }
  for (const auto& [name, reason] : summary.left_out) {
    json["left_out"].push_back({{"name", name}, {"reason", reason}});
  }
  for (const auto& [name, rows] : description.streams) {
    json["streams"].push_back({{"name", name}, {"rows", rows}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_text(const Description& description) {
  const Summary& summary = description.summary;
  std::string text;
  const auto line = [&](std::string_view title, const std::string& value) {
    text += fmt::format("{:<16}{}\n", title, printable(value));
  };
  const auto count = [&](std::string_view title, std::uint64_t value) {
    if (value > 0) line(title, std::to_string(value));
  };
  line("Form", summary.form);
  line("Rows", std::to_string(description.rows));
  line("Time", description.first_time
                   ? fmt::format("{} to {}, from \"{}\"", to_string(description.first_time),
                                 to_string(description.last_time), summary.time_column)
                   : "none");
  if (description.sample_period > 0) line("Sample period", describe_duration(description.sample_period));
  count("Gaps", description.gaps);
  count("Repeated times", description.repeated_times);
  count("Steps back", description.steps_back);
  count("Bad cells", summary.bad_cells);
  count("Skipped lines", summary.skipped_lines);
  for (const auto& [name, rows] : description.streams) line("Stream", fmt::format("{}: {} rows", name, rows));
  for (const auto& [name, reason] : summary.left_out) line("Left out", fmt::format("{}: {}", name, reason));
  for (const std::string& note : summary.notes) line("Note", note);

  std::size_t width = 7;
  for (const auto& channel : description.channels) width = std::max(width, channel.name.size());
  width = std::min<std::size_t>(width, 60);
  text += fmt::format("\n{:<{}} {:>10} {:>14} {:>14}\n", "Channel", width, "Values", "Min", "Max");
  for (const auto& [name, values, min, max] : description.channels) {
    text += fmt::format("{:<{}} {:>10}", printable(name), width, values);
    text += values > 0 ? fmt::format(" {:>14.8g} {:>14.8g}\n", min, max) : "\n";
  }
  return text;
}

}  // namespace tailwatch::table
