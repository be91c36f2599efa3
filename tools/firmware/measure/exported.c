// The minimal and default profiles: an exported model, and nothing else.

#include "model.h"
#include "profile.h"

static tailwatch_monitor monitor;
static model_memory memory;

size_t profile_start(const void* file, size_t size) {
  (void)file;
  (void)size;
  return model_load(&monitor, &memory) == TAILWATCH_OK ? MODEL_CHANNELS : 0;
}

bool profile_push(const float* sample) { return tailwatch_push(&monitor, sample).phase == TAILWATCH_ALARM; }

bool profile_idle(uint32_t row) {
  (void)row;
  return true;
}
