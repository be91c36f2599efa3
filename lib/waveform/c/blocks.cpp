// The C API for waveforms, which is built into tailwatch::tailwatch.

#include "../../c/src/handles.hpp"
#include "tailwatch/waveform.hpp"

using namespace tailwatch;

namespace {

static_assert(sizeof(WaveformInput) <= sizeof(tailwatch_waveform));

WaveformInput& input_of(tailwatch_waveform* waveform) {
  return *std::launder(reinterpret_cast<WaveformInput*>(waveform));
}
const WaveformInput& input_of(const tailwatch_waveform* waveform) {
  return *std::launder(reinterpret_cast<const WaveformInput*>(waveform));
}

std::span<const float> slow_values(const WaveformInput& input, const float* slow) {
  return {slow, slow != nullptr ? input.slow_channels() : 0};
}

tailwatch_progress c_progress(const WaveformInput::Progress& progress) {
  return {progress.values, to_c(progress.verdict), progress.found};
}

}  // namespace

tailwatch_status tailwatch_waveform_open(tailwatch_waveform* waveform, tailwatch_monitor* monitor,
                                         void* memory, size_t size) {
  return to_c(
      (new (waveform) WaveformInput(pipeline_of(monitor), {static_cast<std::byte*>(memory), size}))->open());
}

tailwatch_progress tailwatch_waveform_push(tailwatch_waveform* waveform, const float* block, size_t count,
                                           const float* slow) {
  WaveformInput& input = input_of(waveform);
  return c_progress(input.push({block, count}, slow_values(input, slow)));
}

tailwatch_progress tailwatch_waveform_push_counts(tailwatch_waveform* waveform, const int16_t* block,
                                                  size_t count, float scale, const float* slow) {
  WaveformInput& input = input_of(waveform);
  return c_progress(input.push({block, count}, scale, slow_values(input, slow)));
}

void tailwatch_waveform_restart(tailwatch_waveform* waveform) { input_of(waveform).restart(); }

tailwatch_finding tailwatch_waveform_finding(const tailwatch_waveform* waveform) {
  const auto& [channel, frequency, ratio] = input_of(waveform).finding();
  return {channel, frequency, ratio};
}

float tailwatch_waveform_reading(const tailwatch_waveform* waveform, size_t channel) {
  return input_of(waveform).reading(channel);
}
