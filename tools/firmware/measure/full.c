// The full profile: the default one, with run-time loading, saved state and both forms of encoded event.

#include "model.h"
#include "port_storage.h"
#include "profile.h"

static tailwatch_monitor monitor;
static model_memory memory;
static tailwatch_store store;
static const tailwatch_flash flash = PORT_STORAGE(MODEL_MEMORY);
static uint8_t message[TAILWATCH_EVENT_SIZE];
static bool has_event;

size_t profile_start(const void* file, size_t size) {
  const bool started = model_load(&monitor, &memory) == TAILWATCH_OK &&
                       tailwatch_load_file(&monitor, file, size) == TAILWATCH_OK &&
                       tailwatch_store_open(&store, &monitor, &flash) != TAILWATCH_STORAGE_FAILED &&
                       tailwatch_store_save(&store) == TAILWATCH_OK &&
                       tailwatch_store_open(&store, &monitor, &flash) == TAILWATCH_OK;
  return started ? MODEL_CHANNELS : 0;
}

bool profile_push(const float* sample) {
  const tailwatch_verdict verdict = tailwatch_push(&monitor, sample);
  has_event = verdict.event != TAILWATCH_NO_EVENT;
  return verdict.phase == TAILWATCH_ALARM;
}

bool profile_idle(uint32_t row) {
  if (row % 8192 == 4096) tailwatch_store_request_save(&store);
  const bool encoded = !has_event || (tailwatch_encode_short_event(&monitor, message, sizeof message) != 0 &&
                                      tailwatch_encode_event(&monitor, message, sizeof message) != 0);
  return encoded && tailwatch_store_poll(&store, 0) == TAILWATCH_OK;
}
