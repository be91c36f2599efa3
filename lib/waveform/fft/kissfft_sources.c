// The transform from KissFFT's sources, with no heap, no stdio and no double precision. KissFFT's own set-up
// needs all three, so the plan is made here and the linker drops the rest.

#include "tailwatch/waveform/fft.h"

// Only transforms in place, and sizes with odd factors, would allocate.
#define KISS_FFT_MALLOC(size) NULL
#define KISS_FFT_FREE(memory)
#ifndef NDEBUG
#define NDEBUG
#endif
// The application may have a KissFFT of its own.
#define kiss_fft tailwatch_kiss_fft
#define kiss_fft_alloc tailwatch_kiss_fft_alloc
#define kiss_fft_cleanup tailwatch_kiss_fft_cleanup
#define kiss_fft_next_fast_size tailwatch_kiss_fft_next_fast_size
#define kiss_fft_stride tailwatch_kiss_fft_stride
#include <kiss_fft.c>

_Static_assert(sizeof(struct kiss_fft_state) <= TAILWATCH_FFT_PLAN_SIZE(0), "KissFFT's plan has grown");

int tailwatch_fft_plan(void* plan, size_t points) {
  struct kiss_fft_state* const state = plan;
  state->nfft = (int)points;
  state->inverse = 0;
  kiss_fft_cpx* const twiddles = state->twiddles;
  for (size_t i = 0; i < points / 2; ++i) {
    const float turns = (float)i / (float)points;
    twiddles[i] = (kiss_fft_cpx){tailwatch_sine(0.25F - turns), -tailwatch_sine(turns)};
    twiddles[i + points / 2] = (kiss_fft_cpx){-twiddles[i].r, -twiddles[i].i};
  }
  // Each stage is a radix and what is left. A radix of 2 goes first, where it takes the fewest calls.
  int* stage = state->factors;
  for (int left = state->nfft; left > 1;) {
    const int radix = (left & 0x55555555) != 0 ? 4 : 2;
    left /= radix;
    *stage++ = radix;
    *stage++ = left;
  }
  return 1;
}

void tailwatch_fft(void* plan, const float* in, float* out) {
  kiss_fft(plan, (const kiss_fft_cpx*)in, (kiss_fft_cpx*)out);
}
