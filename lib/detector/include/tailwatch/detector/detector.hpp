#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tailwatch/detector/anchorings.hpp"
#include "tailwatch/detector/clock.hpp"
#include "tailwatch/detector/time.hpp"
#include "tailwatch/detector/waveforms.hpp"
#include "tailwatch/detector/zone.hpp"
#include "tailwatch/waveform/diagnosis.hpp"
#include "tailwatch/wire/host_monitor.hpp"

namespace tailwatch::detector {

using SharedModel = std::shared_ptr<const wire::ModelFile>;

/// One stream on a host: a monitor with its memory, its channel names, its model's stages and its clock.
class Detector {
 public:
  /// With a model, `channels` are the model's. With none, it warms up. Throws DataError.
  Detector(std::vector<std::string> channels, SharedModel model, const Settings& settings);

  /// The times give the sample period, unless the settings do, and show gaps.
  /// A sample of waveforms comes with its `window`, which must last until the next.
  Verdict push(std::span<const double> sample, const Time& time, const Window* window = nullptr);
  Score score(std::span<const double> sample, const Time& time, const Window* window = nullptr);
  /// Gives the time of day of a next sample that has no time of its own.
  void set_time_of_day(const Time& time);

  [[nodiscard]] wire::StateFile save();
  /// Throws DataError, calling the state `name`, if it belongs to other channels or another model.
  void restore(const wire::StateFile& state, const std::string& name);

  /// Watches these channels too, after the others, which keep what they have learnt. Not with a model.
  void add_channels(const std::vector<std::string>& names);

  /// Names that are none of its channels are passed over.
  void overrule(const Anchorings& anchorings);

  [[nodiscard]] Monitor& monitor() { return *monitor_; }
  [[nodiscard]] const Monitor& monitor() const { return *monitor_; }
  [[nodiscard]] const std::vector<std::string>& channels() const { return channels_; }
  [[nodiscard]] const SharedModel& model() const { return model_; }
  [[nodiscard]] double sample_period() const;  ///< Seconds; 0 while unknown.
  [[nodiscard]] Time last_time() const { return clock_.last(); }
  /// The latest time of day that was given, as `Zone::wall_seconds`.
  [[nodiscard]] std::optional<std::uint32_t> wall_time() const { return wall_time_; }
  /// See `Clock::gap`.
  [[nodiscard]] double gap() const { return clock_.gap(); }
  [[nodiscard]] Time episode_time() const;  ///< When the latest episode opened.
  /// That of the latest sample, or null.
  [[nodiscard]] const Window* window() const { return window_; }
  /// The latest sample's row, from 1. For a window, that of its last raw sample.
  [[nodiscard]] std::uint64_t row() const {
    return window_ != nullptr ? window_->last_row : monitor_->rows();
  }
  [[nodiscard]] const waveform::Finding& finding() const { return diagnosis_.finding(); }
  /// The latest sample raised no event, but gave the open episode a new `finding`.
  [[nodiscard]] bool found() const { return found_; }
  /// The model's classifier; null if it has none.
  [[nodiscard]] Labeller* labeller() const { return monitor_->stages().labeller; }

 private:
  void before_sample(const Time& time);
  void after_sample(Verdict verdict, const Window* window);
  void apply_settings();

  std::vector<std::string> channels_;
  SharedModel model_;
  Settings settings_;
  std::unique_ptr<wire::HostMonitor> monitor_;
  Clock clock_;
  Zone zone_;
  std::optional<std::uint32_t> wall_time_;
  std::optional<std::int64_t> episode_time_;
  const Window* window_ = nullptr;
  waveform::Diagnosis diagnosis_;
  bool found_ = false;
};

}  // namespace tailwatch::detector
