// Runs any model over a recording through the C API, so that the tests can compare cores.
//
// Reads job.bin (a Job), model.twm, update.twm and state.tws if they exist, and samples.bin (rows of floats).
// Writes results.bin (a Result for each row), events.bin (both forms of each, behind their lengths), and
// saved.tws. It prints how each load and restore went.

#include <tailwatch.h>

#include "port_storage.h"

typedef struct {
  uint32_t channels;
  uint32_t scored;      // 0: tailwatch_push. 1: tailwatch_push_scored. 2: tailwatch_push_counts. 3: blocks.
  uint32_t update_row;  // When update.twm arrives.
} Job;

typedef struct {
  uint8_t phase, extreme;
  int16_t label;
  float radius, rarity, prediction;
} Result;

enum { SLOT_SIZE = PORT_FLASH_SIZE / 2, MAX_INPUTS = 1024 };

static tailwatch_monitor monitor;
static tailwatch_store store;
static uint64_t memory[128 * 1024 / 8];
static uint32_t model[256 * 1024 / 4];
static uint32_t spare[96 * 1024 / 4];

/// A row of samples.bin for a model of waveforms.
typedef struct {
  float frames[64 * 3], slow[2];
} Block;

static uint32_t written_start, written_end;

static bool write_flash(void* context, uint32_t address, const void* bytes, size_t size) {
  written_start = address / SLOT_SIZE * SLOT_SIZE;
  written_end = address + (uint32_t)size;
  return port_storage_write(context, address, bytes, size);
}

static const tailwatch_flash flash = {SLOT_SIZE, PORT_FLASH_ERASE_SIZE, PORT_FLASH_WRITE_SIZE, 0,
                                      NULL,      port_storage_read,     port_storage_erase,    write_flash,
                                      NULL};

static size_t read_whole(const char* name, void* bytes, size_t room) {
  const int file = port_open(name, false);
  return file < 0 ? 0 : port_read(file, bytes, room);
}

static tailwatch_status report(const char* subject, tailwatch_status status) {
  port_print(subject);
  port_print(tailwatch_describe(status));
  port_print("\n");
  return status;
}

static void flash_state(void) {
  const size_t size = (read_whole("state.tws", spare, sizeof spare) + 3) / 4 * 4;
  for (uint32_t at = 0; at < size; at += PORT_FLASH_ERASE_SIZE) port_flash_erase(at);
  port_flash_write(0, spare, size);
}

static void write_event(int file) {
  uint8_t bytes[1 + TAILWATCH_EVENT_SIZE];
  bytes[0] = (uint8_t)tailwatch_encode_short_event(&monitor, bytes + 1, TAILWATCH_SHORT_EVENT_SIZE);
  port_write(file, bytes, 1U + bytes[0]);
  bytes[0] = (uint8_t)tailwatch_encode_event(&monitor, bytes + 1, TAILWATCH_EVENT_SIZE);
  port_write(file, bytes, 1U + bytes[0]);
}

static tailwatch_score push(const Job* job, const float* sample) {
  if (job->scored == 1) return tailwatch_push_scored(&monitor, sample);
  static int32_t counts[MAX_INPUTS];
  for (uint32_t c = 0; job->scored == 2 && c < job->channels; ++c) counts[c] = (int32_t)sample[c];
  const tailwatch_score score = {
      job->scored == 2 ? tailwatch_push_counts(&monitor, counts) : tailwatch_push(&monitor, sample), false, 0,
      0};
  return score;
}

/// A result's `radius` is then the inner-race line of the first axis, and its `rarity` the ratio of the
/// finding.
static int replay_blocks(int samples, int results, int events) {
  enum { INNER_RACE = 11 };
  static tailwatch_waveform waveform;
  static Block block;
  if (report("waveform ", tailwatch_waveform_open(&waveform, &monitor, spare, sizeof spare)) != TAILWATCH_OK)
    return 1;
  while (port_read(samples, &block, sizeof block) > 0) {
    const tailwatch_verdict verdict =
        tailwatch_waveform_push(&waveform, block.frames, sizeof block.frames / sizeof(float), block.slow)
            .verdict;
    if (verdict.event != TAILWATCH_NO_EVENT) write_event(events);
    const Result result = {verdict.phase,
                           0,
                           0,
                           tailwatch_waveform_reading(&waveform, INNER_RACE),
                           tailwatch_waveform_finding(&waveform).ratio,
                           0};
    port_write(results, &result, sizeof result);
  }
  return 0;
}

int main(void) {
  Job job;
  if (read_whole("job.bin", &job, sizeof job) != sizeof job || job.channels > MAX_INPUTS) return 2;
  tailwatch_init(&monitor, job.channels, memory, sizeof memory);
  tailwatch_enable_scorer(&monitor);
  tailwatch_enable_classifier(&monitor);
  tailwatch_enable_regression(&monitor);
  tailwatch_enable_encoder(&monitor);
  const bool has_model = read_whole("model.twm", model, sizeof model) > 0;
  const tailwatch_status started =
      has_model ? tailwatch_load_file(&monitor, model, sizeof model) : tailwatch_start(&monitor);
  if (report("model ", started) != TAILWATCH_OK) return 1;
  flash_state();
  report("flash ", tailwatch_store_open(&store, &monitor, &flash));

  const int samples = port_open("samples.bin", false);
  const int results = port_open("results.bin", true);
  const int events = port_open("events.bin", true);
  if (job.scored == 3 && replay_blocks(samples, results, events) != 0) return 1;
  static float sample[MAX_INPUTS];
  for (uint32_t row = 1; port_read(samples, sample, job.channels * sizeof(float)) > 0; ++row) {
    if (row == job.update_row) {
      report("update ", tailwatch_load_file(&monitor, spare, read_whole("update.twm", spare, sizeof spare)));
    }
    const tailwatch_score score = push(&job, sample);
    if (score.verdict.event != TAILWATCH_NO_EVENT) write_event(events);
    const Result result = {score.verdict.phase, score.extreme, tailwatch_classify(&monitor, sample).id,
                           score.radius,        score.rarity,  tailwatch_predict(&monitor, sample).value};
    port_write(results, &result, sizeof result);
  }

  report("save ", tailwatch_store_save(&store));
  port_write(port_open("saved.tws", true), port_flash() + written_start, written_end - written_start);
  return 0;
}
