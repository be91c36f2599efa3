#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "cli/console.hpp"
#include "session/settings.hpp"
#include "table/reader.hpp"
#include "tailwatch/detector/detector.hpp"
#include "tailwatch/wire/file_lock.hpp"

namespace tailwatch::session {

struct SessionOptions {
  std::string input;
  std::string model;
  std::string state;
  table::Options table;
  SettingsOptions settings;
};

/// INPUT, --model, --state if wanted, and the options of monitors and tables.
std::vector<cli::Option> command_options(SessionOptions& options, bool with_state);

/// A command's run over one input: its reader, its model, a detector for each stream, and the saved state.
class Session {
 public:
  /// `output` is flushed whenever the input makes it wait, and before the state is saved.
  Session(SessionOptions options, cli::Output& output);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Says so if the state is left behind the rows.
  ~Session();

  /// The next row; null at the end. Shows progress, and saves the state now and then.
  const table::Row* next();
  detector::Detector& detector_for(const table::Row& row) {
    return only_ != nullptr ? *only_ : detector_named(row.stream);
  }
  /// Flushes the output, and only then saves the state: what was not delivered will be found again.
  void finish();

  [[nodiscard]] const detector::SharedModel& model() const { return model_; }
  /// The model's classifier and regression, which keep nothing between samples and so serve every stream.
  [[nodiscard]] OpenStages stages() const { return stages_ ? stages_->stages() : OpenStages{}; }
  [[nodiscard]] const table::Reader& reader() const { return *reader_; }
  [[nodiscard]] const std::map<std::string, detector::Detector, std::less<>>& detectors() const {
    return detectors_;
  }
  /// False for a model with too many inputs for a monitor, which can only classify.
  [[nodiscard]] bool monitored() const { return !model_ || model_->shape.channels != 0; }

  /// Called now and then, and before each wait, in place of showing progress.
  std::function<void()> show_status;

 private:
  detector::Detector& detector_named(std::string_view stream);
  void keep_house();

  SessionOptions options_;
  Settings settings_;
  cli::Output& output_;
  detector::SharedModel model_;
  std::optional<wire::HostMonitor> stages_;
  std::optional<wire::FileLock> lock_;
  std::optional<table::Reader> reader_;
  std::map<std::string, detector::Detector, std::less<>> detectors_;
  detector::Detector* only_ = nullptr;
  cli::ProgressLine progress_;
  std::uint64_t rows_ = 0;
  bool unsaved_ = false;
  std::chrono::steady_clock::time_point saved_ = std::chrono::steady_clock::now();
};

}  // namespace tailwatch::session
