// The one transform that the waveform front end needs. lib/waveform/fft has it for KissFFT and for CMSIS-DSP.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Bytes that a plan may use.
#define TAILWATCH_FFT_PLAN_SIZE(points) (272 + 8 * (points))

/// `plan` is aligned to eight bytes, and `points` is a power of two from 32 on. Returns 0 if it is too many.
int tailwatch_fft_plan(void* plan, size_t points);
/// The forward complex transform, unscaled. Each point is a real and an imaginary part. `in` and `out` do not
/// overlap.
void tailwatch_fft(void* plan, const float* in, float* out);

/// The sine of a part of a whole turn, from -1/2 to 1/2, to a float's precision and the same on every core.
static inline float tailwatch_sine(float turns) {
  const float x = turns > 0.25F ? 0.5F - turns : turns < -0.25F ? -0.5F - turns : turns;
  const float y = x * x;
  // Taylor's series.
  return x *
         (6.2831853F +
          y * (-41.341702F +
               y * (81.605249F + y * (-76.705860F + y * (42.058694F + y * (-15.094643F + y * 3.8199526F))))));
}

#ifdef __cplusplus
}
#endif
