// What is read from a spectrum.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bins.hpp"
#include "tailwatch/waveform/spectra.hpp"

namespace tailwatch::waveform {
namespace {

/// Rolling elements slip, so a bearing's lines lie this share to either side of where its geometry puts them.
constexpr float slip = 0.015F;

}  // namespace

float Spectrum::band(float low, float high) const {
  const float* bin = power.data() + bin_from(low, first, power.size());
  const float* const end = power.data() + bin_from(high, first, power.size());
  float sum = 0;
  for (; end - bin >= 4; bin += 4) sum += (bin[0] + bin[1]) + (bin[2] + bin[3]);
  for (; bin < end; ++bin) sum += *bin;
  return sum;
}

float Spectrum::integrated_band(float low, float high) const {
  const std::size_t end = bin_from(high, first, power.size());
  float sum = 0;
  // The 1 cancels what a sine gains by leaking into lower bins.
  for (std::size_t k = bin_from(low, first, power.size()); k < end; ++k)
    sum += power[k] / static_cast<float>(k * k + 1);
  return sum;
}

float Spectrum::line(float place) const {
  const float centre = std::clamp(place, static_cast<float>(first), static_cast<float>(power.size() - 2));
  const auto whole = static_cast<std::size_t>(centre);
  // The window's response is 0 / 0 exactly on a bin.
  const float fraction = std::clamp(centre - static_cast<float>(whole), 0.002F, 0.998F);
  const float ripple = tailwatch_sine(fraction / 2) / std::numbers::pi_v<float>;
  const std::size_t last = std::min(static_cast<std::size_t>(centre * (1 + slip)) + 1, power.size() - 1);
  float sum = 0;
  float share = 0;
  for (std::size_t k = std::max(static_cast<std::size_t>(centre * (1 - slip)), first); k <= last; ++k) {
    const float distance = static_cast<float>(k) - static_cast<float>(whole) - fraction;
    const float response = ripple / (distance * (1 - distance) * (1 + distance));
    sum += power[k];
    share += response * response;
  }
  return sum * bandwidth / share;
}

float Spectrum::strongest_place() const {
  std::size_t best = first;
  float most = 0;
  for (std::size_t k = first; k + 1 < power.size(); ++k) {
    if (const float pair = power[k] + power[k + 1]; pair > most) {
      best = k;
      most = pair;
    }
  }
  // Under a Hann window, the sizes of the bins on either side of a sine give its place.
  const float lower = std::sqrt(power[best]);
  const float upper = std::sqrt(power[best + 1]);
  const float fraction = (2 * upper - lower) / (lower + upper);
  return static_cast<float>(best) + (fraction > 0 ? std::min(fraction, 1.F) : 0);
}

}  // namespace tailwatch::waveform
