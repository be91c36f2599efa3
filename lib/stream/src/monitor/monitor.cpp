// A monitor's samples, and what can be asked of it.

#include "tailwatch/monitor.hpp"

#include <algorithm>
#include <utility>

#include "monitor/core.hpp"
#include "tailwatch/fast_math.hpp"

namespace tailwatch {
namespace {

template <class T>
Verdict take(Core* core, std::span<const T> sample, Score* detail) {
  if (core == nullptr) return {};
  return simd::run([](auto unit, Core* own, auto... arguments) { return own->push(unit, arguments...); },
                   core, sample, detail);
}

template <class T>
Score take_scored(Core* core, std::span<const T> sample) {
  Score score;
  static_cast<Verdict&>(score) = take(core, sample, &score);
  // The core gives the radius as its log2, and only if some feature is past its floor.
  if (core != nullptr)
    score.radius = score.radius > 0 ? fast_exp2(score.radius) : core->features.ordinary_radius();
  if (core == nullptr) score.rarity = not_a_number;
  return score;
}

float health_at(float departure) { return 100 / (1 + departure); }

}  // namespace

Verdict Monitor::push(std::span<const float> sample) { return take(core_, sample, nullptr); }
Verdict Monitor::push(std::span<const double> sample) { return take(core_, sample, nullptr); }
Verdict Monitor::push(std::span<const std::int32_t> sample) { return take(core_, sample, nullptr); }
Score Monitor::score(std::span<const float> sample) { return take_scored(core_, sample); }
Score Monitor::score(std::span<const double> sample) { return take_scored(core_, sample); }

Monitor::Progress Monitor::push_many(std::span<const float> samples) {
  const std::size_t channels = shape().channels;
  Progress progress{0, {phase(), EventKind::none}};
  for (; channels != 0 && samples.size() >= channels && progress.verdict.event == EventKind::none;
       samples = samples.subspan(channels)) {
    progress = {progress.samples + 1, push(samples.first(channels))};
  }
  return progress;
}

void Monitor::configure(const Settings& settings) {
  config_.settings = settings;
  if (core_ != nullptr) core_->configure();
}

void Monitor::attach(Labeller* labeller) { config_.labeller = labeller; }

void Monitor::attach(Scorer* scorer) {
  if (std::exchange(config_.scorer, scorer) == scorer || core_ == nullptr) return;
  core_->configure();
  core_->calibration.refresh(core_->schedule.ready());
}

void Monitor::skip() {
  if (core_ != nullptr) core_->skip();
}

void Monitor::lose_time() {
  if (core_ != nullptr) core_->lose_time();
}

void Monitor::set_time(LocalTime time) {
  if (core_ != nullptr) core_->set_time(time.seconds);
}

Form Monitor::form(std::size_t channel) const {
  const bool known = core_ != nullptr && core_->front_end.counters != nullptr && channel < shape().channels;
  return known ? core_->front_end.counters->forms[channel] : Form();
}

void Monitor::acknowledge() {
  if (core_ != nullptr) core_->acknowledge();
}

void Monitor::hold_learning(bool held) {
  if (core_ != nullptr) core_->hold_learning(held);
}

bool Monitor::learning_held() const { return core_ != nullptr && core_->held(); }

const Event& Monitor::event() const {
  static constexpr Event none;
  return core_ != nullptr ? core_->alarm.episodes.state().event : none;
}

Phase Monitor::phase() const { return core_ != nullptr ? core_->phase() : Phase::warming_up; }
std::uint64_t Monitor::rows() const { return core_ != nullptr ? core_->rows() : 0; }
std::uint32_t Monitor::episodes() const {
  return core_ != nullptr ? core_->alarm.episodes.state().number : 0;
}
float Monitor::false_alarm_rate() const { return core_ != nullptr ? core_->calibration.rate() : 0; }

float Monitor::health() const {
  float squares = 0;
  for (std::size_t c = 0; core_ != nullptr && c < shape().channels; ++c) {
    const float departure = limited(core_->departure(c), 1e9F);
    squares += departure * departure;
  }
  return health_at(fast_sqrt(squares));
}

float Monitor::health(std::size_t channel) const {
  return health_at(core_ != nullptr && channel < shape().channels ? core_->departure(channel) : 0);
}

float Monitor::usual(std::size_t channel) const {
  if (core_ == nullptr || channel >= shape().channels) return not_a_number;
  return origins()[channel] + core_->standing.healthy_value(channel);
}

void Monitor::set_anchoring(std::size_t channel, Anchoring anchoring) {
  if (core_ != nullptr && channel < shape().channels) core_->standing.wear[channel].anchoring = anchoring;
}

void Monitor::leave_out(std::size_t channel, bool left_out) {
  if (core_ != nullptr && channel < shape().channels) core_->standing.sensors.leave_out(channel, left_out);
}

bool Monitor::wanders(std::size_t channel) const {
  return core_ != nullptr && channel < shape().channels && core_->standing.wear.wanders(channel);
}

std::span<const float> Monitor::recent_sample(std::size_t age) const {
  if (age >= shape().history || age >= rows()) return {};
  return core_->front_end.window.row(age);
}

std::span<const float> Monitor::origins() const {
  return {core_ != nullptr ? core_->front_end.origins() : nullptr, shape().channels};
}

std::span<const float> Monitor::evidence() const {
  return core_ != nullptr ? core_->evidence.by_channel() : std::span<const float>();
}

std::uint32_t Monitor::calibration_samples() const {
  return core_ != nullptr ? core_->calibration.scores.count() : 0;
}

float Monitor::radial_threshold() const {
  return core_ != nullptr ? fast_exp2(core_->reservoir.log_threshold()) : 1;
}

std::span<const std::uint8_t> Monitor::extreme_angle(std::size_t entry) const {
  if (core_ == nullptr || core_->reservoir.entries()[entry].radius == 0) return {};
  return core_->reservoir.angle(entry);
}

void Monitor::angular_measure(std::span<float> shares) const {
  std::ranges::fill(shares, 0.F);
  float entries = 0;
  for_each_extreme([&](std::span<const std::uint8_t> angle) {
    float sum = 0;
    for (const std::uint8_t part : angle) sum += part;
    if (sum == 0) return;
    entries += 1;
    for (std::size_t c = 0; c < std::min(shares.size(), angle.size()); ++c)
      shares[c] += (angle[c] / sum - shares[c]) / entries;
  });
}

}  // namespace tailwatch
