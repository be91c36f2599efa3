#include "tailwatch/waveform/analyser.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "decibels.hpp"
#include "statistics.hpp"

namespace tailwatch::waveform {
namespace {

/// Less than this share of a window's power is the transform's rounding, and must raise no alarm.
constexpr float least_share = 1e-10F;
/// The averages hold about this many windows that share no sample.
constexpr float averaged_windows = 6;

float shaft_place(float rpm, const Plan& plan) {
  return limited(std::fabs(rpm), 1e9F) / 60 / plan.resolution();
}

}  // namespace

Status Analyser::open(Table table, std::span<std::byte> memory, Transform* faster) {
  *this = {};
  Plan plan;
  if (const Status status = plan.open(table); status != Status::ok) return status;
  const Plan::Header& header = plan.header();
  if (reinterpret_cast<std::uintptr_t>(memory.data()) % 8 != 0) return Status::misaligned;
  if (memory.size() < memory_needed(header) || !spectra_.open(header.window, memory.data(), faster))
    return Status::too_small;
  plan_ = plan;
  windows_ = reinterpret_cast<float*>(memory.data() + Spectra::memory_needed(header.window));
  strongest_ = windows_ + std::size_t{header.axes} * header.window;
  sample_ = strongest_ + header.axes;
  averages_ = sample_ + plan.channels();
  std::fill(strongest_, averages_ + plan.measured(), not_a_number);
  shaft_ = header.speed == Plan::fixed_speed ? shaft_place(header.rpm, plan) : not_a_number;
  return Status::ok;
}

template <class T, class Convert>
std::size_t Analyser::gather(std::span<const T> frames, Convert convert) {
  const std::size_t axes = plan_.header().axes;
  const std::size_t count = axes == 0 ? 0 : std::min(frames.size() / axes, wanted());
  for (std::size_t axis = 0; axis < axes; ++axis) {
    float* const window = windows_ + axis * plan_.header().window + filled_;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) window[i] = convert(frames[i * axes + axis]);
  }
  filled_ += count;
  return count * axes;
}

std::size_t Analyser::take(std::span<const float> frames) {
  return gather(frames, [](float value) { return value; });
}

std::size_t Analyser::take(std::span<const std::int16_t> frames, float scale) {
  return gather(frames, [scale](std::int16_t count) { return scale * count; });
}

std::span<const float> Analyser::analyse(std::span<const float> slow, SpectraObserver* observer) {
  const Plan::Header& header = plan_.header();
  for (std::size_t i = 0; i < header.slow; ++i)
    sample_[plan_.measured() + i] = i < slow.size() ? slow[i] : not_a_number;
  if (header.speed < std::min<std::size_t>(slow.size(), header.slow) && is_finite(slow[header.speed]))
    shaft_ = shaft_place(slow[header.speed], plan_);

  for (std::size_t axis = 0; axis < header.axes; ++axis) {
    analyse_axis(axis);
    float* const window = windows_ + axis * header.window;
    if (observer != nullptr) observer->observe(axis, {window, header.window}, spectra_);
    std::copy(window + header.hop, window + header.window, window);
  }
  filled_ = header.window - header.hop;

  const float part = static_cast<float>(header.hop) / static_cast<float>(header.window) / averaged_windows;
  for (std::size_t c = 0; c < plan_.measured(); ++c)
    averages_[c] = is_missing(averages_[c]) ? sample_[c] : averages_[c] + (sample_[c] - averages_[c]) * part;
  return sample();
}

void Analyser::analyse_axis(std::size_t axis) {
  const std::span<const float> window(windows_ + axis * plan_.header().window, plan_.header().window);
  const Statistics statistics = statistics_of(window);
  const float rms = statistics.peak / statistics.crest_factor;
  const Measure& envelope_band = plan_.measures()[Plan::envelope_band_measure];
  spectra_.take(window.data(), envelope_band.low / plan_.resolution(),
                envelope_band.high / plan_.resolution());
  strongest_[axis] = spectra_.envelope().strongest_place();

  float* level = sample_ + axis * plan_.measures().size();
  for (const Measure& measure : plan_.measures()) {
    float square = 0;
    if (measure.kind < Measure::Kind::band) {
      const std::array figures{rms, statistics.peak, statistics.crest_factor, statistics.kurtosis};
      const float figure = figures[static_cast<std::size_t>(measure.kind)];
      square = figure * figure;
    } else if (rms != 0) {
      square = std::max(power_of(measure, axis), least_share * rms * rms);
    }
    *level++ = decibels_of_square(square * measure.scale * measure.scale);
  }
}

float Analyser::power_of(const Measure& measure, std::size_t axis) const {
  const float resolution = plan_.resolution();
  switch (measure.kind) {
    case Measure::Kind::band:
      return spectra_.signal().band(measure.low / resolution, measure.high / resolution);
    case Measure::Kind::integrated: {
      const float radians = 2 * std::numbers::pi_v<float> * resolution;
      return spectra_.signal().integrated_band(measure.low / resolution, measure.high / resolution) /
             (radians * radians);
    }
    case Measure::Kind::envelope_line:
      return spectra_.envelope().line(strongest_[axis]);
    default:
      break;
  }
  if (is_missing(shaft_)) return not_a_number;
  if (measure.kind == Measure::Kind::envelope_order) return spectra_.envelope().line(measure.low * shaft_);
  float sum = 0;
  for (int step = 0; measure.low + static_cast<float>(step) <= measure.high; ++step)
    sum += spectra_.signal().line((measure.low + static_cast<float>(step)) * shaft_);
  return sum;
}

float Analyser::frequency(std::size_t channel) const {
  const Measure* const measure = plan_.measure_of(channel);
  if (measure == nullptr || !measure->is_line()) return 0;
  const float place = measure->kind == Measure::Kind::envelope_line
                          ? strongest_[channel / plan_.measures().size()]
                          : measure->low * shaft_;
  return is_missing(place) ? 0 : place * plan_.resolution();
}

}  // namespace tailwatch::waveform
