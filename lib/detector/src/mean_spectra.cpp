#include <algorithm>
#include <cmath>
#include <functional>

#include "tailwatch/detector/waveforms.hpp"

namespace tailwatch::detector {

std::pair<std::size_t, std::size_t> MeanSpectra::points(const waveform::Plan& plan) {
  const std::size_t bins = plan.header().window / 2;
  return {std::min(bins, most_points), std::min(bins / waveform::Plan::envelope_step, most_points)};
}

void MeanSpectra::add(std::span<const float> spectra) {
  // A window with a missing sample has no spectrum.
  if (!std::ranges::all_of(spectra, [](float power) { return std::isfinite(power); })) return;
  sums_.resize(spectra.size());
  std::ranges::transform(sums_, spectra, sums_.begin(), std::plus{});
  ++count_;
}

void MeanSpectra::add(const MeanSpectra& other) {
  sums_.resize(std::max(sums_.size(), other.sums_.size()));
  std::ranges::transform(sums_, other.sums_, sums_.begin(), std::plus{});
  count_ += other.count_;
}

std::vector<std::int16_t> MeanSpectra::levels(const waveform::Plan& plan) const {
  std::vector<std::int16_t> levels;
  auto bin = sums_.begin();
  // A point takes the largest of its bins, so that a line keeps its height.
  const auto pool = [&](std::size_t bins, std::size_t points) {
    for (std::size_t point = 0; point < points; ++point) {
      const auto end = bin + static_cast<std::ptrdiff_t>(bins / points);
      const double power = *std::max_element(std::exchange(bin, end), end) / static_cast<double>(count_);
      const double decibels = 10 * std::log10(std::max(waveform::Spectrum::bandwidth * power, 1e-30));
      levels.push_back(static_cast<std::int16_t>(std::lround(decibels / level_unit)));
    }
  };
  const auto [signal, envelope] = points(plan);
  const std::size_t bins = plan.header().window / 2;
  while (bin != sums_.end()) {
    pool(bins, signal);
    pool(bins / waveform::Plan::envelope_step, envelope);
  }
  return levels;
}

}  // namespace tailwatch::detector
