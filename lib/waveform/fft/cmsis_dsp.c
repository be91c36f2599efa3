// The transform from CMSIS-DSP, whose tables end at 4,096 points.

#include <arm_math.h>
#include <string.h>

#include "tailwatch/waveform/fft.h"

int tailwatch_fft_plan(void* plan, size_t points) {
  return arm_cfft_init_f32(plan, (uint16_t)points) == ARM_MATH_SUCCESS;
}

void tailwatch_fft(void* plan, const float* in, float* out) {
  const arm_cfft_instance_f32* const instance = plan;
  memcpy(out, in, 2 * sizeof(float) * instance->fftLen);
  arm_cfft_f32(instance, out, 0, 1);
}
