#include "tailwatch/detector/detector.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tailwatch::detector {
namespace {

std::uint16_t monitored_count(std::size_t channels) {
  if (channels == 0 || channels > max_channels) {
    throw DataError(
        fmt::format("a monitor takes 1 to {} channels, not {}; choose some with --channels or --ignore",
                    max_channels, channels));
  }
  return static_cast<std::uint16_t>(channels);
}

}  // namespace

Detector::Detector(std::vector<std::string> channels, SharedModel model, const Settings& settings)
    : channels_(model ? std::vector(model->channels) : std::move(channels)),
      model_(std::move(model)),
      settings_(settings),
      zone_(Zone::of(model_.get())) {
  const Shape shape{monitored_count(channels_.size())};
  monitor_ = model_ ? std::make_unique<wire::HostMonitor>(model_->view(), settings_)
                    : std::make_unique<wire::HostMonitor>(shape, settings_);
  apply_settings();
}

double Detector::sample_period() const {
  if (settings_.sample_period > 0) return settings_.sample_period;
  const bool fitted = model_ && model_->sample_period > 0;
  return fitted && !clock_.settled() ? model_->sample_period : clock_.period();
}

void Detector::apply_settings() {
  Settings settings = settings_;
  settings.sample_period = static_cast<float>(sample_period());
  monitor().configure(settings);
}

void Detector::before_sample(const Time& time) {
  if (!time) return;
  const double period = sample_period();
  if (clock_.advance(time)) monitor().skip();
  if (sample_period() != period) apply_settings();
  set_time_of_day(time);
}

void Detector::set_time_of_day(const Time& time) {
  wall_time_ = zone_.wall_seconds(time);
  if (wall_time_) monitor().set_time({*wall_time_});
}

void Detector::after_sample(Verdict verdict, const Window* window) {
  if (verdict.event == EventKind::open && clock_.last()) episode_time_ = clock_.last().nanoseconds;
  window_ = window;
  found_ = window != nullptr && diagnosis_.follow(*window->analyser, monitor(), verdict) &&
           verdict.event == EventKind::none;
}

Verdict Detector::push(std::span<const double> sample, const Time& time, const Window* window) {
  before_sample(time);
  const Verdict verdict = monitor().push(sample);
  after_sample(verdict, window);
  return verdict;
}

Score Detector::score(std::span<const double> sample, const Time& time, const Window* window) {
  before_sample(time);
  const Score score = monitor().score(sample);
  after_sample(score, window);
  return score;
}

Time Detector::episode_time() const {
  if (!episode_time_) return {};
  Time time = clock_.last();
  time.nanoseconds = *episode_time_;
  return time;
}

wire::StateFile Detector::save() {
  wire::StateFile state = monitor_->save();
  state.channels = channels_;
  state.clock = clock_.save();
  state.clock.episode_time = episode_time_;
  return state;
}

void Detector::restore(const wire::StateFile& state, const std::string& name) {
  if (state.model_id != monitor().model_id()) {
    throw DataError(fmt::format("{} was saved with {}", name,
                                state.model_id == 0 ? "no model, so it cannot be used with one"
                                : model_            ? "another model than this one"
                                                    : "a model; give that model too"));
  }
  if (state.channels.empty() ? state.shape.channels != channels_.size() : state.channels != channels_) {
    throw DataError(fmt::format("{} was saved for {} other channels{}{}", name, state.shape.channels,
                                state.channels.empty() ? "" : ": ", fmt::join(state.channels, ", ")));
  }
  // A device may have been given other sizes than the desktop's.
  Shape shape = state.shape;
  // A series that was saved without these stages starts them cold.
  if (shape.is_series()) shape.features = with(with(shape.features, FeatureId::counters), FeatureId::routine);
  if (!model_ && shape != monitor().shape() && is_valid(shape))
    monitor_ = std::make_unique<wire::HostMonitor>(shape);
  clock_.restore(state.clock);
  episode_time_ = state.clock.episode_time;
  apply_settings();
  monitor_->restore(state, name);
}

void Detector::overrule(const Anchorings& anchorings) {
  for (std::size_t c = 0; const Anchoring anchoring : anchorings.of(channels_)) {
    if (anchoring != Anchoring::learnt) monitor().set_anchoring(c, anchoring);
    ++c;
  }
}

void Detector::add_channels(const std::vector<std::string>& names) {
  if (model_) throw DataError("a model's channels are fixed");
  Shape shape = monitor().shape();
  shape.channels = monitored_count(channels_.size() + names.size());
  auto wider = std::make_unique<wire::HostMonitor>(shape, monitor().settings());
  if (wider->extend(monitor()) != Status::ok) throw DataError("the monitor cannot take more channels");
  channels_.insert(channels_.end(), names.begin(), names.end());
  monitor_ = std::move(wider);
}

}  // namespace tailwatch::detector
