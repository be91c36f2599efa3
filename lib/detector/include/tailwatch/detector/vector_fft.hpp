#pragma once

#include <memory>

#include "tailwatch/waveform/spectra.hpp"

namespace tailwatch::detector {

/// KissFFT on eight lanes at once, which is about four times as fast. It is for a plan with this window, and
/// is null unless the processor has AVX2 and the window is long enough to fill the lanes.
std::shared_ptr<waveform::Transform> vector_fft(std::size_t window);

}  // namespace tailwatch::detector
