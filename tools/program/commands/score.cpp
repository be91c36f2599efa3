#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "session/session.hpp"
#include "table/csv_text.hpp"
#include "tailwatch/detector/event_text.hpp"
#include "tailwatch/regression.hpp"

namespace tailwatch::commands {
namespace {

/// The columns that a model's classifier and regression add.
class ModelColumns {
 public:
  explicit ModelColumns(const session::Session& session)
      : labeller_(session.stages().labeller), regression_(session.stages().regression) {
    const detector::SharedModel& model = session.model();
    if (!model) return;
    origins_ = TableReader(model->view()[Part::origins]).take<float>(model->channels.size());
    sample_.resize(origins_.size());
    classes_ = model->classes;
  }

  [[nodiscard]] std::string header() const {
    return std::string(labeller_ != nullptr ? ",class,confidence" : "") +
           (regression_ != nullptr ? ",prediction" : "");
  }

  /// Their cells for one row. `extreme` then says whether the theory backs them.
  std::string_view cells(std::span<const double> values, bool& extreme) {
    if (labeller_ == nullptr && regression_ == nullptr) return {};
    for (std::size_t c = 0; c < sample_.size(); ++c) sample_[c] = static_cast<float>(values[c] - origins_[c]);
    cells_.clear();
    if (labeller_ != nullptr) {
      const Label label = labeller_->label(sample_);
      extreme = label.extreme != 0;
      fmt::format_to(std::back_inserter(cells_), FMT_COMPILE(",{},{}"),
                     table::csv_text(detector::class_name(classes_, label)),
                     std::round(label.confidence * 1000) / 1000);
    }
    if (regression_ != nullptr) {
      const Regression::Prediction prediction = regression_->predict(sample_);
      const auto value = prediction.value<double>();
      extreme = prediction.extreme;
      cells_ += std::isfinite(value) ? fmt::format(FMT_COMPILE(",{:.12g}"), value) : ",";
    }
    return cells_;
  }

 private:
  Labeller* labeller_;
  const Regression* regression_;
  std::span<const std::string> classes_;
  std::span<const float> origins_;
  std::vector<float> sample_;
  std::string cells_;
};

struct ScoreOptions {
  session::SessionOptions session;
  bool channel_health = false;
  bool readings = false;
};

/// With digits enough to follow a health that is far down.
char* write_health(char* at, float health) {
  if (health == 100) return std::copy_n(",100", 4, at);
  return fmt::format_to(at, FMT_COMPILE(",{}"), std::round(health * 1000) / 1000);
}

void write_readings(cli::Output& output, const table::Row& row) {
  for (std::size_t c = 0; c < row.values.size(); ++c) {
    if (std::isnan(row.values[c])) {
      output.write(",");
    } else if (row.window != nullptr) {
      output.print(",{:.7g}", row.window->waveforms->reading(c, row.values[c]));
    } else {
      output.print(",{}", row.values[c]);
    }
  }
}

void run_score(const ScoreOptions& all) {
  const session::SessionOptions& options = all.session;
  cli::Output output;
  session::Session session(options, output);
  ModelColumns columns(session);
  const bool streams = !options.table.stream_by.empty() && options.table.stream.empty();
  const std::size_t own_columns =
      all.channel_health && session.monitored() ? session.reader().channels().size() : 0;
  output.print("row,time,radius,extreme,rarity,alarm{}{},health", columns.header(), streams ? ",stream" : "");
  for (std::size_t c = 0; c < own_columns; ++c)
    output.write("," + table::csv_text("health_" + session.reader().channels()[c]));
  for (std::size_t c = 0; all.readings && c < session.reader().channels().size(); ++c)
    output.write("," + table::csv_text(session.reader().channels()[c]));
  output.write("\n");

  std::uint64_t number = 0;
  while (const table::Row* row = session.next()) {
    Score score;
    score.radius = score.rarity = std::nanf("");
    const Monitor* monitor = nullptr;
    ++number;
    if (session.monitored()) {
      detector::Detector& detector = session.detector_for(*row);
      score = detector.score(row->values, row->time, row->window);
      monitor = &detector.monitor();
      if (!streams) number = detector.row();
    }
    const std::string_view more = columns.cells(row->values, score.extreme);

    std::array<char, 160> line;
    char* end =
        fmt::format_to(line.data(), FMT_COMPILE("{},{},"), number, row->time ? to_string(row->time) : "");
    if (!std::isnan(score.radius))
      end = fmt::format_to(end, FMT_COMPILE("{}"),
                           score.radius < 1e5F ? std::round(score.radius * 100) / 100 : score.radius);
    end = std::copy_n(score.extreme ? ",1," : ",0,", 3, end);
    // Rounded down, so that a rarity shown at the threshold has reached it.
    if (!std::isnan(score.rarity))
      end = fmt::format_to(end, FMT_COMPILE("{}"), std::floor(score.rarity * 1e4F) / 1e4F);
    end = std::copy_n(score.alarm() ? ",1" : ",0", 2, end);
    output.write({line.data(), end});
    output.write(more);
    if (streams) output.write("," + table::csv_text(row->stream));
    const bool known = monitor != nullptr && score.phase != Phase::warming_up;
    for (std::size_t i = 0; i <= own_columns; ++i) {
      end = known ? write_health(line.data(), i == 0 ? monitor->health() : monitor->health(i - 1))
                  : std::copy_n(",", 1, line.data());
      output.write({line.data(), end});
    }
    if (all.readings) write_readings(output, *row);
    output.write("\n");
  }
  session.finish();
}

}  // namespace

cli::Command score() {
  const auto options = std::make_shared<ScoreOptions>();
  cli::Command command{"score", "Write each sample's radius, rarity, alarm and health as CSV",
                       "  tailwatch score recording.csv --model pump.twm > scores.csv",
                       session::command_options(options->session, true), [options] { run_score(*options); }};
  cli::append(command.options,
              {{"--channel-health", &options->channel_health, "", "Also write each channel's health"},
               {"--readings", &options->readings, "",
                "Also write each channel's value: for waveforms, each measure of each window"}});
  return command;
}

}  // namespace tailwatch::commands
