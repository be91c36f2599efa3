// The transform from a KissFFT that is installed as a library.

#include <kiss_fft.h>

#include "tailwatch/waveform/fft.h"

int tailwatch_fft_plan(void* plan, size_t points) {
  size_t size = TAILWATCH_FFT_PLAN_SIZE(points);
  return kiss_fft_alloc((int)points, 0, plan, &size) != NULL;
}

void tailwatch_fft(void* plan, const float* in, float* out) {
  kiss_fft(plan, (const kiss_fft_cpx*)in, (kiss_fft_cpx*)out);
}
