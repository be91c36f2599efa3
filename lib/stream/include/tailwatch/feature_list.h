// Every feature that a monitor can rank, for C and C++. The line for `name` stands for the file
// lib/stream/src/features/name.hpp; docs/design.md says how to add one.
#pragma once

// A line gives:
//   name     As `inspect --json` lists it, under `feature_names`.
//   type     Its class.
//   id       Stored in files, so never changed or reused. Under those of the stages below.
//   version  Of its saved state. Raise it when `tails` or `floats` changes, and migrate the old one.
//   sets     The named sets that have it: any sum of in_levels, in_rows and in_series.
//   tails    1 for a size in each channel, 2 for both tails of a signed value, 0 for one size in all.
//   floats   How many arrays, of one float a channel, its constructor takes from `setup.state`.
// clang-format off
#define TAILWATCH_FEATURES(FEATURE)                                                         \
  FEATURE(level,         LevelFeature,        0, 1, in_levels + in_rows + in_series, 2, 0) \
  FEATURE(relation,      RelationFeature,     1, 1, in_rows + in_series,             1, 0) \
  FEATURE(step,          StepFeature,         2, 1, in_series,                       1, 1) \
  FEATURE(shift,         ShiftFeature,        3, 1, in_series,                       1, 1) \
  FEATURE(noise,         NoiseFeature,        4, 1, in_series,                       1, 2) \
  FEATURE(stuck,         StuckFeature,        5, 1, in_series,                       1, 2) \
  FEATURE(mode_distance, ModeDistanceFeature, 6, 1, in_rows,                         0, 0) \
  /* A new line goes above this one. */

// The stages that a shape may list beside its features. A line gives a name, an id and the sets, as above.
#define TAILWATCH_OPTIONAL_STAGES(STAGE) \
  STAGE(counters, 30, in_series)         \
  STAGE(routine,  31, in_series)
// clang-format on

#ifdef __cplusplus
extern "C" {
#endif

/// The code of one feature or optional stage. An image links those that it names.
typedef struct tailwatch_feature tailwatch_feature;

#define TAILWATCH_DECLARE_FEATURE(name, ...) extern const tailwatch_feature tailwatch_##name##_feature;
TAILWATCH_FEATURES(TAILWATCH_DECLARE_FEATURE)
TAILWATCH_OPTIONAL_STAGES(TAILWATCH_DECLARE_FEATURE)
#undef TAILWATCH_DECLARE_FEATURE

#ifdef __cplusplus
}
#endif
