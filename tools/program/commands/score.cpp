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

void run_score(const session::SessionOptions& options) {
  cli::Output output;
  session::Session session(options, output);
  ModelColumns columns(session);
  const bool streams = !options.table.stream_by.empty() && options.table.stream.empty();
  output.print("row,time,radius,extreme,rarity,alarm{}{}\n", columns.header(), streams ? ",stream" : "");

  std::uint64_t number = 0;
  while (const table::Row* row = session.next()) {
    Score score;
    score.radius = score.rarity = std::nanf("");
    ++number;
    if (session.monitored()) {
      detector::Detector& detector = session.detector_for(*row);
      score = detector.score(row->values, row->time);
      if (!streams) number = detector.monitor().rows();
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
    output.write("\n");
  }
  session.finish();
}

}  // namespace

cli::Command score() {
  const auto options = std::make_shared<session::SessionOptions>();
  return {"score", "Write each sample's radius, rarity and alarm as CSV",
          "  tailwatch score recording.csv --model pump.twm > scores.csv",
          session::command_options(*options, true), [options] { run_score(*options); }};
}

}  // namespace tailwatch::commands
