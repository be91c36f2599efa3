#include "tailwatch/waveform/spectra.hpp"

#include <algorithm>
#include <cmath>

#include "bins.hpp"

namespace tailwatch::waveform {
namespace {

/// The mean square of a Hann window is 3/8, and half of the power is at negative frequencies.
constexpr float hann_power_scale = 2 * 8 / 3.F;
/// `hann_part` is this many times too large.
constexpr float bin_gain = 8;

/// A Hann window is applied to the bins, where it mixes each with its neighbours. That leaves the samples as
/// they are for a next window that overlaps, and needs no table.
inline float hann_part(const float* part) { return (part[0] + part[0]) - (part[-2] + part[2]); }

inline float squared(float real, float imaginary) { return real * real + imaginary * imaginary; }

void fill_power(const float* __restrict bins, float* __restrict power, std::size_t count, float scale) {
  power[0] = 0;
  for (std::size_t k = 1; k < count; ++k)
    power[k] = scale * squared(hann_part(bins + 2 * k), hann_part(bins + 2 * k + 1));
}

/// Turns pairs of bins of the half-length complex transform into those of the real one: `up` counts up from
/// bin 1 and `down` counts down from the last. The middle bin is left out.
void untangle(float* __restrict up, float* __restrict down, const float* __restrict sines,
              std::size_t quarter) {
  for (std::size_t k = 1; k < quarter; ++k, up += 2, down -= 2) {
    const float sine = sines[k];
    const float cosine = sines[quarter - k];
    const float sum_real = up[0] + down[0];
    const float sum_imaginary = up[1] - down[1];
    const float difference_real = up[0] - down[0];
    const float difference_imaginary = up[1] + down[1];
    const float turned_real = cosine * difference_imaginary - sine * difference_real;
    const float turned_imaginary = -(cosine * difference_real) - sine * difference_imaginary;
    up[0] = sum_real + turned_real;
    up[1] = turned_imaginary + sum_imaginary;
    down[0] = sum_real - turned_real;
    down[1] = turned_imaginary - sum_imaginary;
  }
}

}  // namespace

bool Spectra::open(std::size_t window, std::byte* memory, Transform* faster) {
  const std::size_t envelope = window / Plan::envelope_step;
  window_ = window;
  faster_ = faster;
  window_plan_ = memory;
  envelope_plan_ = memory += TAILWATCH_FFT_PLAN_SIZE(window / 2);
  sines_ = reinterpret_cast<float*>(memory + TAILWATCH_FFT_PLAN_SIZE(envelope));
  bins_ = sines_ + window / 4 + 2;
  power_ = bins_ + window + 2;
  envelope_power_ = power_ + window / 2;
  for (std::size_t k = 0; k <= window / 4; ++k)
    sines_[k] = tailwatch_sine(static_cast<float>(k) / static_cast<float>(window));
  return tailwatch_fft_plan(window_plan_, window / 2) != 0 &&
         tailwatch_fft_plan(envelope_plan_, envelope) != 0;
}

void Spectra::take(const float* samples, float low, float high) {
  transform(samples);
  // First, since it borrows the room of the power.
  demodulate(low, high);
  const float gain = bin_gain * static_cast<float>(window_);
  fill_power(bins_, power_, window_ / 2, hann_power_scale / (gain * gain));
}

void Spectra::fft(void* plan, std::size_t points, const float* in, float* out) const {
  if (faster_ != nullptr) return faster_->forward(points, in, out);
  tailwatch_fft(plan, in, out);
}

// Even and odd samples go in as real and imaginary parts, which halves the transform.
void Spectra::transform(const float* samples) {
  fft(window_plan_, window_ / 2, samples, bins_);
  untangle(bins_ + 2, bins_ + window_ - 2, sines_, window_ / 4);
  bins_[window_ / 2] *= 2;
  bins_[window_ / 2 + 1] *= -2;
  bins_[window_] = 2 * (bins_[0] - bins_[1]);
  // The mean is taken off.
  bins_[0] = bins_[1] = bins_[window_ + 1] = 0;
}

// The band's bins alone are the analytic signal, whose size is the envelope. Wrapping them onto a shorter
// transform gives every eighth sample of it. It comes out backwards, which changes no power, and it already
// has the Hann window.
void Spectra::demodulate(float low, float high) {
  const std::size_t points = window_ / Plan::envelope_step;
  float* const in = power_;
  float* const out = power_ + 2 * points;
  std::fill_n(in, 2 * points, 0.F);
  const std::size_t end = 2 * bin_from(high, 1, window_ / 2);
  for (std::size_t part = 2 * bin_from(low, 1, window_ / 2); part < end;) {
    const std::size_t start = part & (2 * points - 1);
    const std::size_t count = std::min(2 * points - start, end - part);
    for (std::size_t i = 0; i < count; ++i) in[start + i] += hann_part(bins_ + part + i);
    part += count;
  }
  fft(envelope_plan_, points, in, out);
  for (std::size_t i = 0; i < 2 * points; i += 2) {
    in[i] = std::sqrt(squared(out[i], out[i + 1]));
    in[i + 1] = 0;
  }
  fft(envelope_plan_, points, in, out);
  const float scale = 2 / (bin_gain * static_cast<float>(window_) * static_cast<float>(points));
  envelope_power_[0] = envelope_power_[1] = 0;
  for (std::size_t k = 2; k < points / 2; ++k)
    envelope_power_[k] = hann_power_scale * squared(scale * out[2 * k], scale * out[2 * k + 1]);
}

}  // namespace tailwatch::waveform
