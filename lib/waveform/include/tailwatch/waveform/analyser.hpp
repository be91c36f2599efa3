#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tailwatch/waveform/plan.hpp"
#include "tailwatch/waveform/spectra.hpp"

namespace tailwatch::waveform {

/// Is shown the samples and spectra of each axis of a window, which last only for the call.
class SpectraObserver {
 public:
  virtual void observe(std::size_t axis, std::span<const float> samples, const Spectra& spectra) = 0;

 protected:
  ~SpectraObserver() = default;
};

/// The front end: gathers raw samples into windows, and turns each window into a monitor's sample. A frame is
/// one raw sample of every axis.
class Analyser {
 public:
  /// Bytes, aligned to eight.
  static constexpr std::size_t memory_needed(const Plan::Header& header) {
    const std::size_t floats =
        header.axes * (std::size_t{header.window} + 1 + 2U * header.measures) + header.slow;
    return Spectra::memory_needed(header.window) + (floats + 1) / 2 * 8;
  }

  /// `table` is a model's `Part::waveform`, and must outlive this. If it is refused, nothing is analysed.
  Status open(Table table, std::span<std::byte> memory, Transform* faster = nullptr);
  [[nodiscard]] const Plan& plan() const { return plan_; }

  /// How many more frames fill the window.
  [[nodiscard]] std::size_t wanted() const { return plan_.header().window - filled_; }
  /// Take whole frames until the window is full, and return how many values that was. `scale` is what one
  /// count stands for.
  std::size_t take(std::span<const float> frames);
  std::size_t take(std::span<const std::int16_t> frames, float scale);
  /// The next frame does not follow the last, so the window begins again.
  void restart() { filled_ = 0; }

  /// Analyses a full window, and moves on by a hop. `slow` has the slow channels; any that it lacks is
  /// missing. The sample lasts until the next call.
  std::span<const float> analyse(std::span<const float> slow, SpectraObserver* observer = nullptr);
  [[nodiscard]] std::span<const float> sample() const { return {sample_, plan_.channels()}; }
  /// Of the measures over the last several windows. A line scatters too much in one to be compared with
  /// another.
  [[nodiscard]] std::span<const float> averages() const { return {averages_, plan_.measured()}; }
  /// In Hz, of the line that a channel of that sample measured; 0 if it is no line.
  [[nodiscard]] float frequency(std::size_t channel) const;

 private:
  template <class T, class Convert>
  std::size_t gather(std::span<const T> frames, Convert convert);
  void analyse_axis(std::size_t axis);
  /// The mean square of what a spectral measure covers.
  [[nodiscard]] float power_of(const Measure& measure, std::size_t axis) const;

  Plan plan_;
  Spectra spectra_;
  float* windows_ = nullptr;    ///< One axis after another.
  float* strongest_ = nullptr;  ///< For each axis, the place of its envelope's strongest line.
  float* sample_ = nullptr;
  float* averages_ = nullptr;
  std::size_t filled_ = 0;
  float shaft_ = 0;  ///< The place of the latest running speed that was given, in bins.
};

}  // namespace tailwatch::waveform
