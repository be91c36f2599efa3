#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tailwatch/monitor.hpp"
#include "tailwatch/waveform/analyser.hpp"
#include "tailwatch/waveform/diagnosis.hpp"

namespace tailwatch {

/// Feeds a monitor from raw waveforms, as the model that it has loaded says. The monitor keeps the events,
/// the health and all that is saved.
class WaveformInput {
 public:
  static constexpr std::size_t size_on_32_bits = 152;

  struct Progress {
    std::size_t values;  ///< How many were taken.
    Verdict verdict;     ///< On the latest window.
    bool found;          ///< The open episode has a new `finding`.
  };

  /// `memory` is aligned to eight bytes. Both must outlive this.
  WaveformInput(Monitor& monitor, std::span<std::byte> memory) : monitor_(monitor), memory_(memory) {}
  WaveformInput(const WaveformInput&) = delete;
  WaveformInput& operator=(const WaveformInput&) = delete;

  /// Takes up the monitor's model. `push` does so too when the model has changed; if it is refused there, the
  /// phase is `warming_up`.
  Status open();

  /// Takes a block of any length, with the axes interleaved, and stops after a window that brings an event or
  /// a finding. `slow` has the model's slow channels. A part of a frame at the end is dropped.
  Progress push(std::span<const float> block, std::span<const float> slow = {});
  /// `scale` is what one count stands for in the recording that the model was fitted on.
  Progress push(std::span<const std::int16_t> block, float scale, std::span<const float> slow = {});
  /// Says that the next block does not follow the last: a new snapshot begins, or a block was lost.
  void restart() { analyser_.restart(); }

  [[nodiscard]] std::size_t slow_channels() const { return analyser_.plan().header().slow; }
  /// The line that explains the open episode, if one does.
  [[nodiscard]] const waveform::Finding& finding() const { return diagnosis_.finding(); }
  /// A channel of the latest window, in its own unit; NaN if there is none.
  [[nodiscard]] float reading(std::size_t channel) const;

 private:
  template <class T, class... Scale>
  Progress feed(std::span<const T> block, std::span<const float> slow, Scale... scale);

  Monitor& monitor_;
  std::span<std::byte> memory_;
  const std::byte* table_ = nullptr;  ///< With `model_id_`, which model was last opened.
  std::uint32_t model_id_ = 0;
  waveform::Analyser analyser_;
  waveform::Diagnosis diagnosis_;
};

/// One that owns its memory.
template <std::size_t Memory>
class StaticWaveformInput : public WaveformInput {
 public:
  explicit StaticWaveformInput(Monitor& monitor) : WaveformInput(monitor, bytes_) {}

 private:
  alignas(8) std::array<std::byte, Memory> bytes_;
};

}  // namespace tailwatch
