// Three axes of raw vibration at 12 kHz, from DMA blocks to an alarm that names the bearing's fault.

#include "motor.h"  // From `tailwatch export motor.twm -o motor.h`.
#include "port.h"

enum { BLOCK_FRAMES = 64 };
/// The model was fitted on a recording in g.
static const float g_per_count = 1e-4F;

// A recording stands in for the accelerometer, the tachometer and the drive.
#define COUNTS(g) (int16_t)((g) * 1e4 + ((g) < 0 ? -0.5 : 0.5))
#define FRAME(x, y, z, rpm, load) {COUNTS(x), COUNTS(y), COUNTS(z), rpm, load}
static const int16_t recording[][MOTOR_AXES + MOTOR_SLOW_CHANNELS] = {
#include "recording.inc"
};

static tailwatch_monitor monitor;
static motor_memory monitor_memory;
static tailwatch_waveform waveform;
static motor_waveform_memory waveform_memory;

static void print_number(const char* before, uint32_t number) {
  char digits[11] = {0};
  char* first = digits + 10;
  do *--first = (char)('0' + number % 10);
  while ((number /= 10) != 0);
  port_print(before);
  port_print(first);
}

static void report(tailwatch_progress progress) {
  tailwatch_event event;
  tailwatch_last_event(&monitor, &event);
  if (progress.verdict.event == TAILWATCH_OPEN) {
    print_number("window ", (uint32_t)event.row);
    print_number(": ALARM ", event.episode);
    port_print(", ");
    port_print(motor_channel_names[event.causes[0].channel]);
    port_print("\n");
  }
  if (progress.found) {
    const tailwatch_finding finding = tailwatch_waveform_finding(&waveform);
    port_print("  ");
    port_print(motor_channel_names[finding.channel]);
    print_number(" at ", (uint32_t)(finding.frequency + 0.5F));
    print_number(" Hz is ", (uint32_t)(finding.ratio + 0.5F));
    port_print(" times its usual level\n");
  }
}

/// What a task does each time that DMA has filled half of its buffer.
static void on_block(const int16_t* block, size_t count, const float* slow) {
  while (count != 0) {
    const tailwatch_progress progress =
        tailwatch_waveform_push_counts(&waveform, block, count, g_per_count, slow);
    block += progress.values;
    count -= progress.values;
    if (progress.verdict.event != TAILWATCH_NO_EVENT || progress.found) report(progress);
  }
}

int main(void) {
  if (motor_load(&monitor, &monitor_memory) != TAILWATCH_OK ||
      tailwatch_waveform_open(&waveform, &monitor, &waveform_memory, sizeof waveform_memory) !=
          TAILWATCH_OK) {
    return 1;
  }

  static int16_t dma[2][BLOCK_FRAMES * MOTOR_AXES];
  for (size_t frame = 0; frame < sizeof recording / sizeof *recording; ++frame) {
    int16_t* const half = dma[frame / BLOCK_FRAMES % 2];
    for (size_t axis = 0; axis < MOTOR_AXES; ++axis)
      half[frame % BLOCK_FRAMES * MOTOR_AXES + axis] = recording[frame][axis];
    if ((frame + 1) % BLOCK_FRAMES != 0) continue;
    const int16_t* const drive = recording[frame] + MOTOR_AXES;
    const float slow[MOTOR_SLOW_CHANNELS] = {drive[MOTOR_SLOW_RPM], drive[MOTOR_SLOW_LOAD]};
    on_block(half, BLOCK_FRAMES * MOTOR_AXES, slow);
  }
  port_print("end of the recording\n");
  return 0;
}
