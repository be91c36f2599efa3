#pragma once

#include "tailwatch/fast_math.hpp"

namespace tailwatch::waveform {

/// For twice the amplitude.
inline constexpr float decibels_in_octave = 20 * log10_of_2;

/// Of an amplitude, from its square. Silence has a level too, far under any sensor's noise.
inline float decibels_of_square(float square) {
  constexpr float silence = 1e-30F;
  return is_finite(square) ? decibels_in_octave / 2 * fast_log2(square > silence ? square : silence)
                           : not_a_number;
}

}  // namespace tailwatch::waveform
