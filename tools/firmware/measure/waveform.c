// The waveform profile: an exported model of three axes, fed with blocks of counts.

#include "model.h"
#include "profile.h"

/// As waveforms.py writes them.
typedef struct {
  float slow[MODEL_SLOW_CHANNELS];
  int16_t counts[64 * MODEL_AXES];
} Block;

static tailwatch_monitor monitor;
static model_memory memory;
static tailwatch_waveform waveform;
static model_waveform_memory waveform_memory;

size_t profile_start(const void* file, size_t size) {
  (void)file;
  (void)size;
  const bool started =
      model_load(&monitor, &memory) == TAILWATCH_OK &&
      tailwatch_waveform_open(&waveform, &monitor, &waveform_memory, sizeof waveform_memory) == TAILWATCH_OK;
  return started ? sizeof(Block) / sizeof(float) : 0;
}

bool profile_push(const float* sample) {
  const Block* const block = (const Block*)sample;
  // A window ends where a block does, so all of it is taken.
  return tailwatch_waveform_push_counts(&waveform, block->counts, sizeof block->counts / sizeof(int16_t),
                                        1e-4F, block->slow)
             .verdict.phase == TAILWATCH_ALARM;
}

bool profile_idle(uint32_t row) {
  (void)row;
  return true;
}
