// tailwatch for C99 and later. The caller owns all memory, and nothing here is global.
//
// Interrupts: calls on one monitor must not overlap, with one exception: a push may interrupt
// tailwatch_store_poll and tailwatch_store_save. The push functions, and those that read or encode an event,
// take a bounded time and may be called from a handler. Starting, loading and restoring may not.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tailwatch/feature_list.h>

#ifdef __cplusplus
#define TAILWATCH_CONSTANT inline constexpr const
extern "C" {
#else
#define TAILWATCH_CONSTANT __attribute__((unused)) static const
#endif

#define TAILWATCH_MUST_CHECK __attribute__((warn_unused_result))

// The build defines this if it found no nanopb.
#ifdef TAILWATCH_WITHOUT_NANOPB
#define TAILWATCH_NEEDS_NANOPB \
  __attribute__((unavailable("tailwatch was built without nanopb; see docs/install.md")))
#else
#define TAILWATCH_NEEDS_NANOPB
#endif

// And this if it found no FFT.
#ifdef TAILWATCH_WITHOUT_FFT
#define TAILWATCH_NEEDS_FFT \
  __attribute__((unavailable("tailwatch was built without an FFT; see docs/install.md")))
#else
#define TAILWATCH_NEEDS_FFT
#endif

/// Changes when exported headers must be made again.
#define TAILWATCH_FORMAT_VERSION 2

typedef enum {
  TAILWATCH_OK,
  TAILWATCH_OLDER_STATE,  ///< Usable, but the newest saved state was lost and the one before it is in use.
  TAILWATCH_NO_STATE,     ///< Nothing was saved yet.
  TAILWATCH_NOT_TAILWATCH,
  TAILWATCH_WRONG_KIND,
  TAILWATCH_CUT_SHORT,
  TAILWATCH_DAMAGED,
  TAILWATCH_NEWER_VERSION,
  TAILWATCH_INVALID,
  TAILWATCH_MISALIGNED,
  TAILWATCH_MISMATCH,  ///< Made for other channels or for another model.
  TAILWATCH_TOO_SMALL,
  TAILWATCH_STORAGE_FAILED,
  TAILWATCH_STAGE_NOT_ENABLED
} tailwatch_status;

/// A phrase that completes "the model ..." or "the flash ...".
const char* tailwatch_describe(tailwatch_status status);

// Starting

typedef struct {
  uint64_t opaque[18 + 21 * sizeof(void*)];
} tailwatch_monitor;

/// Bytes that are enough for a monitor with no model. An exported model states its own need.
#define TAILWATCH_MEMORY(channels)                                                                 \
  ((2040 TAILWATCH_FEATURES(TAILWATCH_FEATURE_BYTES) +                                             \
    (channels) * (2152 + 8 * (channels)TAILWATCH_FEATURES(TAILWATCH_FEATURE_BYTES_PER_CHANNEL))) / \
   8 * 8)
#define TAILWATCH_MINIMAL_MEMORY(channels) (896 + 512 * (channels))
// NOLINTBEGIN(bugprone-macro-parentheses): each is a term of a sum.
#define TAILWATCH_FEATURE_BYTES(name, type, id, version, sets, tails, floats) +((tails) == 0 ? 340 : 152)
#define TAILWATCH_FEATURE_BYTES_PER_CHANNEL(name, type, id, version, sets, tails, floats) \
  +(180 * (tails) + 4 * (floats) + 4)
// NOLINTEND(bugprone-macro-parentheses)

/// `memory` is aligned to eight bytes. Neither it nor `monitor` may move afterwards.
void tailwatch_init(tailwatch_monitor* monitor, size_t channels, void* memory, size_t size);

/// Begins with no model: the monitor warms up and calibrates itself.
TAILWATCH_MUST_CHECK tailwatch_status tailwatch_start(tailwatch_monitor* monitor);
/// Likewise, but it watches each channel's level alone.
TAILWATCH_MUST_CHECK tailwatch_status tailwatch_start_minimal(tailwatch_monitor* monitor);

/// What `tailwatch export` writes.
typedef struct {
  uint32_t id, names_crc;
  uint16_t channels;
  uint8_t knots, reservoir, history, feature_count;
  uint32_t features;
  const tailwatch_feature* const* feature_code;
  float false_alarm_rate, sample_period;
  const uint32_t* tables;  ///< The parts, one after another, each padded to whole words.
  uint32_t part_sizes[9];
} tailwatch_model;

// A model's optional stages are linked only if they are enabled. An exported header enables its own.
void tailwatch_enable_scorer(tailwatch_monitor* monitor);
void tailwatch_enable_classifier(tailwatch_monitor* monitor);
void tailwatch_enable_regression(tailwatch_monitor* monitor);
void tailwatch_enable_encoder(tailwatch_monitor* monitor);

tailwatch_status tailwatch_load_with_mv_set(tailwatch_monitor* monitor, const tailwatch_model* model);
tailwatch_status tailwatch_load_without_mv_set(tailwatch_monitor* monitor, const tailwatch_model* model);

/// Begins from an exported model. If it is refused, the monitor goes on as it was. The compiler makes the
/// choice here, so an image links the code for its own model alone.
TAILWATCH_MUST_CHECK static inline tailwatch_status tailwatch_load(tailwatch_monitor* monitor,
                                                                   const tailwatch_model* model) {
  return model->part_sizes[3] != 0 ? tailwatch_load_with_mv_set(monitor, model)
                                   : tailwatch_load_without_mv_set(monitor, model);
}

/// Likewise from a .twm file, which is used in place: it starts on a multiple of four bytes, and stays
/// unchanged until another model is loaded. `size` may be that of its flash slot.
TAILWATCH_NEEDS_NANOPB TAILWATCH_MUST_CHECK tailwatch_status tailwatch_load_file(tailwatch_monitor* monitor,
                                                                                 const void* file,
                                                                                 size_t size);

/// Zero leaves a setting at the model's value, or else at its default.
typedef struct {
  float sample_period;         ///< Seconds between samples.
  float false_alarm_rate;      ///< Per sample.
  float false_alarm_every;     ///< Seconds; needs a sample period.
  uint16_t on_delay;           ///< Further unusual samples in a row before an episode opens.
  uint16_t off_delay;          ///< The fewest quiet samples that close it.
  uint32_t accept_after;       ///< Samples in alarm before a change is the new normal; by default, never.
  bool latch;                  ///< Keep an episode open until it is acknowledged.
  bool frozen;                 ///< Learn nothing.
  float accept_after_seconds;  ///< In place of `accept_after`; needs a sample period.
} tailwatch_settings;

void tailwatch_configure(tailwatch_monitor* monitor, const tailwatch_settings* settings);

typedef enum { TAILWATCH_AS_LEARNT, TAILWATCH_ANCHORED, TAILWATCH_WANDERING } tailwatch_anchoring;
/// Says whether a slow departure of a channel is wear. Call it after starting, loading or restoring.
void tailwatch_set_anchoring(tailwatch_monitor* monitor, size_t channel, tailwatch_anchoring anchoring);

// Samples

enum { TAILWATCH_WARMING_UP, TAILWATCH_NORMAL, TAILWATCH_ALARM };
enum {
  TAILWATCH_NO_EVENT,
  TAILWATCH_OPEN,
  TAILWATCH_CLOSE,
  TAILWATCH_READY,
  TAILWATCH_DRIFT,
  TAILWATCH_STALE,
  TAILWATCH_ALIVE,
  TAILWATCH_ROUTINE
};

typedef struct {
  uint8_t phase;  ///< TAILWATCH_WARMING_UP, TAILWATCH_NORMAL or TAILWATCH_ALARM.
  uint8_t event;  ///< Unless TAILWATCH_NO_EVENT, tailwatch_last_event has the details.
} tailwatch_verdict;

/// `sample` has one value for each channel; NaN is a missing value.
tailwatch_verdict tailwatch_push(tailwatch_monitor* monitor, const float* sample);
/// Gives the time of the next sample, as a clock on the machine's wall reads it, in seconds since 1970. The
/// monitor counts on from there by its sample period; call it after starting, loading or restoring, and then
/// at least once a day. If it is never given, hours are counted from the start, and all days are alike.
void tailwatch_set_time(tailwatch_monitor* monitor, uint32_t local_seconds);
/// Both in one call.
tailwatch_verdict tailwatch_push_at(tailwatch_monitor* monitor, const float* sample, uint32_t local_seconds);
/// Integer ADC counts, with no scaling needed.
tailwatch_verdict tailwatch_push_counts(tailwatch_monitor* monitor, const int32_t* sample);
/// Pushes consecutive samples, stops after the first that raises an event, and returns how many it took.
size_t tailwatch_push_many(tailwatch_monitor* monitor, const float* samples, size_t count,
                           tailwatch_verdict* last);

typedef struct {
  tailwatch_verdict verdict;
  bool extreme;
  float radius;
  float rarity;  ///< 4 means one healthy sample in 10,000. NaN while warming up.
} tailwatch_score;

/// As tailwatch_push, with the same effect, but slower: it works out the figures of an ordinary sample too.
tailwatch_score tailwatch_push_scored(tailwatch_monitor* monitor, const float* sample);

/// Says that samples were lost, so that the next one is not compared with the last.
void tailwatch_skip(tailwatch_monitor* monitor);
/// Closes an open episode at the next sample; a change that still lasts becomes the new normal.
void tailwatch_acknowledge(tailwatch_monitor* monitor);
/// Forgets what was learnt since starting or loading.
void tailwatch_relearn(tailwatch_monitor* monitor);
uint64_t tailwatch_rows(const tailwatch_monitor* monitor);

/// 100 while the machine is as it was learnt, and falling as it departs: 50 is enough for an alarm to stand.
float tailwatch_health(const tailwatch_monitor* monitor);
float tailwatch_channel_health(const tailwatch_monitor* monitor, size_t channel);

// Waveforms. Calls on one of these and on its monitor must not overlap.

typedef struct {
  uint64_t opaque[9 + 5 * sizeof(void*) / 2];
} tailwatch_waveform;

/// Makes `waveform` feed a monitor that has loaded a model of waveforms. It follows later models by itself.
/// `memory` is aligned to eight bytes; an exported model states its size. Nothing may move afterwards.
TAILWATCH_NEEDS_FFT TAILWATCH_MUST_CHECK tailwatch_status
tailwatch_waveform_open(tailwatch_waveform* waveform, tailwatch_monitor* monitor, void* memory, size_t size);

typedef struct {
  size_t values;              ///< How many were taken.
  tailwatch_verdict verdict;  ///< On the latest window.
  bool found;                 ///< The open episode has a new finding.
} tailwatch_progress;

/// Takes a block of `count` values with the axes interleaved, and stops after a window that brings an event
/// or a finding. `slow` has a value for each slow channel of the model, or is null.
tailwatch_progress tailwatch_waveform_push(tailwatch_waveform* waveform, const float* block, size_t count,
                                           const float* slow);
/// `scale` is what one count stands for in the recording that the model was fitted on.
tailwatch_progress tailwatch_waveform_push_counts(tailwatch_waveform* waveform, const int16_t* block,
                                                  size_t count, float scale, const float* slow);
/// Says that the next block does not follow the last: a new snapshot begins, or a block was lost.
void tailwatch_waveform_restart(tailwatch_waveform* waveform);

/// The spectral line that explains the open episode.
typedef struct {
  uint16_t channel;
  float frequency;  ///< Hz.
  float ratio;      ///< Of its level to its usual one; 0 if there is no finding.
} tailwatch_finding;

tailwatch_finding tailwatch_waveform_finding(const tailwatch_waveform* waveform);
/// A channel of the latest window, in its own unit. In an event, one that comes from a waveform is in
/// decibels.
float tailwatch_waveform_reading(const tailwatch_waveform* waveform, size_t channel);

// Classes and predictions

enum { TAILWATCH_NO_CLASSIFIER = -2, TAILWATCH_UNKNOWN_CLASS = -1 };

typedef struct {
  int16_t id;    ///< An index into the model's class names, or one of the two above.
  bool extreme;  ///< The sample is as far out as those that the classes were learnt from.
  float confidence;
} tailwatch_label;

typedef struct {
  float value;  ///< NaN if the model has no regression.
  bool extreme;
} tailwatch_prediction;

tailwatch_label tailwatch_classify(tailwatch_monitor* monitor, const float* sample);
tailwatch_prediction tailwatch_predict(tailwatch_monitor* monitor, const float* sample);

// Events

enum { TAILWATCH_NOT_ENDED, TAILWATCH_RECOVERED, TAILWATCH_NEW_NORMAL, TAILWATCH_ACKNOWLEDGED };
enum {
  TAILWATCH_LEVEL,
  TAILWATCH_RELATION,
  TAILWATCH_STEP,
  TAILWATCH_SHIFT,
  TAILWATCH_NOISE,
  TAILWATCH_STUCK,
  TAILWATCH_MISSING,
  TAILWATCH_RAIL,
  TAILWATCH_WEAR,
  TAILWATCH_HOUR,
  TAILWATCH_LAST_HOUR,
  TAILWATCH_IDLE,     ///< Its `observed` and `expected` count samples,
  TAILWATCH_RUNNING,  ///< as do these.
  TAILWATCH_QUIET     ///< These are mean changes from sample to sample.
};

typedef struct {
  uint16_t channel;
  uint8_t symptom;   ///< TAILWATCH_LEVEL and so on.
  int8_t direction;  ///< 1 above what was expected, -1 below it, 0 if neither applies.
  float share;       ///< Its part of the evidence, from 0 to 1.
  float observed, expected;
} tailwatch_cause;

typedef struct {
  uint64_t row;      ///< The sample that raised the event, from 1.
  uint32_t episode;  ///< From 1; 0 for events that belong to no episode.
  uint32_t length;   ///< Samples in alarm so far.
  float rarity;      ///< The episode's peak so far.
  tailwatch_label label;
  uint8_t kind;    ///< TAILWATCH_OPEN and so on.
  uint8_t ending;  ///< TAILWATCH_RECOVERED and so on.
  uint8_t cause_count;
  tailwatch_cause causes[4];  ///< Most responsible first.
} tailwatch_event;

// Call these before the next push.

void tailwatch_last_event(const tailwatch_monitor* monitor, tailwatch_event* event);

#define TAILWATCH_SHORT_EVENT_SIZE 51
#define TAILWATCH_EVENT_SIZE 256
/// These write what `tailwatch decode` reads, and return its length: 0 if `size` is too small.
TAILWATCH_NEEDS_NANOPB size_t tailwatch_encode_short_event(const tailwatch_monitor* monitor, void* buffer,
                                                           size_t size);
TAILWATCH_NEEDS_NANOPB size_t tailwatch_encode_event(const tailwatch_monitor* monitor, void* buffer,
                                                     size_t size);

// Saved state

/// Two slots of flash, one after the other. Addresses count from the start of the first. The functions return
/// false on failure.
typedef struct {
  uint32_t slot_size;   ///< A multiple of `erase_size`; see TAILWATCH_SLOT_SIZE.
  uint32_t erase_size;  ///< A multiple of `write_size`.
  uint32_t write_size;  ///< A power of two, at most 512.
  uint32_t endurance;   ///< The erase cycles that the part is rated for; 0 means 10,000.
  void* context;
  bool (*read)(void* context, uint32_t address, void* bytes, size_t size);
  bool (*erase)(void* context, uint32_t address);
  /// Whole write units of erased flash. `bytes` is aligned to eight, and stays as it is while `busy` is true.
  bool (*write)(void* context, uint32_t address, const void* bytes, size_t size);
  /// May be null. For a part that works in the background: nothing else is called while this is true.
  bool (*busy)(void* context);
} tailwatch_flash;

#define TAILWATCH_SLOT_SIZE(memory, erase_size) (((memory) + 68 + (erase_size)) / (erase_size) * (erase_size))

typedef struct {
  uint64_t opaque[72 + sizeof(void*) / 2];
} tailwatch_store;

/// Resumes a monitor, which was started or loaded as it was before, from the newest whole state. Unless the
/// result is TAILWATCH_OK or TAILWATCH_OLDER_STATE, it learns from its beginning. `flash` must outlive
/// `store`.
TAILWATCH_NEEDS_NANOPB TAILWATCH_MUST_CHECK tailwatch_status
tailwatch_store_open(tailwatch_store* store, tailwatch_monitor* monitor, const tailwatch_flash* flash);
/// Call this often, with any clock of seconds. It starts a save when one is due, and does one step of it.
TAILWATCH_MUST_CHECK tailwatch_status tailwatch_store_poll(tailwatch_store* store, uint32_t seconds);
/// Makes a save due now. Poll until tailwatch_store_saving is false.
void tailwatch_store_request_save(tailwatch_store* store);
bool tailwatch_store_saving(const tailwatch_store* store);
/// A whole save in one call, as before a planned shutdown.
TAILWATCH_MUST_CHECK tailwatch_status tailwatch_store_save(tailwatch_store* store);

#ifdef __cplusplus
}
#endif
