#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tailwatch/level.hpp"
#include "tailwatch/monitor.hpp"

namespace tailwatch {

struct Exceedance;

/// Runs training rows through a monitor's own stages, so that a model holds exactly what a device computes.
/// Unlike `push`, it leaves the caller to say what is learnt. Samples have their origins taken off.
class Trainer : private Monitor {
 public:
  /// In the sensor's units.
  struct LocationScale {
    float baseline;
    float scale;                               ///< One unit of level; see level.hpp.
    float resolution;                          ///< The smallest change seen.
    float mean_level = tailwatch::mean_level;  ///< The mean size of level that this scale gives.
  };

  using Monitor::attach;
  using Monitor::evidence;
  using Monitor::Monitor;
  using Monitor::shape;

  /// Begins as old as `rows` samples make a monitor. `modes` must outlive the trainer.
  Status start(const Shape& shape, std::uint32_t rows, Table modes);
  /// The weight of channel `from`'s level in the prediction of channel `to`'s, if the shape has relations.
  void set_weight(std::size_t from, std::size_t to, float weight);
  /// Goes back to the start of a recording.
  void rewind(std::span<const LocationScale> channels);

  /// Takes the next sample through the front end, the expectation and the features. The baselines follow it
  /// if it is `healthy`. Only if it is `exact` is its score exact, or fit to stand for the bulk.
  void observe(std::span<const float> sample, bool healthy, bool exact);

  // Of the sample observed last.

  [[nodiscard]] std::span<const float> levels() const;
  [[nodiscard]] float baseline(std::size_t channel) const;
  /// Counts its sizes past their gates, and the others for as many samples as `bulk_weight`.
  void learn_margins(std::uint32_t bulk_weight);
  Assessment assess(bool exact);

  struct FeatureView {
    const Margins& margins;
    const float* sizes;  ///< Of the sample observed last.
    const float* valid;  ///< 1 or 0 for each.
  };
  [[nodiscard]] std::size_t feature_count() const;
  [[nodiscard]] FeatureView feature(std::size_t place) const;
  /// Sets every gate and fit from what has been counted.
  void refresh_margins();

  // For the model's start.

  /// Goes back to the start of a recording, to learn its routine. The period is in seconds, or 0.
  void begin_routine(float sample_period, float false_alarm_rate);
  /// Takes the next sample through the front end and the routine alone.
  void learn_routine(std::span<const float> sample);
  using Monitor::set_time;
  using Monitor::skip;
  void set_form(std::size_t channel, const Form& form);

  void calibrate(float healthy_score);
  /// Offers the reservoir a sample that came `age` before the last.
  void offer_extreme(std::uint32_t age, const Assessment& assessment, std::span<const float> evidence);
  void set_drift_limit(std::size_t channel, float limit);
  /// An average that stays this near to where it was learnt is no wear.
  void widen_healthy_range(std::size_t channel, float distance);
  /// A level above this one raises an alarm, whatever has been learnt since.
  void set_fence(std::size_t channel, float level);
  /// After this it takes no more samples.
  void set_origins(std::span<const float> origins);
  /// The delays, `accept_after` and `latch` that a monitor has unless its own settings give others.
  void set_alarm_options(const Settings& settings);
  using Monitor::make_start;
  using Monitor::set_anchoring;
  using Monitor::wanders;

 private:
  const Exceedance* exceedances_ = nullptr;
  std::size_t exceedance_count_ = 0;
};

}  // namespace tailwatch
