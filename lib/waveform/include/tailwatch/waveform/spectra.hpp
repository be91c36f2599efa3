#pragma once

#include <cstddef>
#include <span>

#include "tailwatch/waveform/fft.h"
#include "tailwatch/waveform/plan.hpp"

namespace tailwatch::waveform {

/// The mean square in each bin of a Hann-windowed spectrum, from 0 Hz up to half of its rate. Places are in
/// bins, and may lie between them.
struct Spectrum {
  /// A Hann window spreads a sine over this many bins' worth of its peak power.
  static constexpr float bandwidth = 1.5F;

  std::span<const float> power;
  std::size_t first;  ///< Those before it hold the mean, or its leakage, and are left at 0.

  /// The mean square of the bins from `low` up to, but not including, `high`.
  [[nodiscard]] float band(float low, float high) const;
  /// The same with each bin divided by the square of its place.
  [[nodiscard]] float integrated_band(float low, float high) const;
  /// The mean square of a sine at this place, or at the nearest that the spectrum has.
  [[nodiscard]] float line(float place) const;
  [[nodiscard]] float strongest_place() const;
};

/// A faster `tailwatch_fft` for a host, which may use memory of its own.
class Transform {
 public:
  virtual void forward(std::size_t points, const float* in, float* out) = 0;

 protected:
  ~Transform() = default;
};

/// Works out the spectrum of a window, and that of its envelope.
class Spectra {
 public:
  static constexpr std::size_t memory_needed(std::size_t window) {
    const std::size_t envelope = window / Plan::envelope_step;
    return TAILWATCH_FFT_PLAN_SIZE(window / 2) + TAILWATCH_FFT_PLAN_SIZE(envelope) +
           sizeof(float) * ((window / 4 + 2) + (window + 2) + window / 2 + envelope / 2);
  }

  /// `memory` is aligned to eight bytes. False if the transform has no such size.
  [[nodiscard]] bool open(std::size_t window, std::byte* memory, Transform* faster);
  /// The envelope is that of the bins from `low` up to `high`.
  void take(const float* samples, float low, float high);

  [[nodiscard]] Spectrum signal() const { return {{power_, window_ / 2}, 1}; }
  [[nodiscard]] Spectrum envelope() const {
    return {{envelope_power_, window_ / Plan::envelope_step / 2}, 2};
  }

 private:
  void fft(void* plan, std::size_t points, const float* in, float* out) const;
  void transform(const float* samples);
  void demodulate(float low, float high);

  std::size_t window_ = 0;
  Transform* faster_ = nullptr;
  void* window_plan_ = nullptr;
  void* envelope_plan_ = nullptr;
  float* sines_ = nullptr;  ///< Of a quarter turn, in steps of one sample.
  float* bins_ = nullptr;   ///< Complex, and twice their size.
  float* power_ = nullptr;
  float* envelope_power_ = nullptr;
};

}  // namespace tailwatch::waveform
