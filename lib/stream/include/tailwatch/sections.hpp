#pragma once

// A monitor's memory is its state and then its scratch. The state is a run of sections, one for each stage,
// and is stored as it is; see docs/format.md. The sizes are here so that they are known at compile time.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tailwatch/margins.hpp"
#include "tailwatch/shape.hpp"
#include "tailwatch/table.hpp"

namespace tailwatch {

/// Stored in files, so never changed or reused. The first two hold 64-bit counts, and so stay first.
enum class Section : std::uint16_t {
  episodes = 1,
  window,
  front_end,
  baselines,
  relations,
  reservoir,
  calibration,
  score_queue,
  schedule,
  margin_turns,
  margin_queue,
  warm_up,
  sensor_faults,
  second_references,
  wear,
  disturbance,
  triage,
  alarm_options,
  counters,
  routine,
  end_of_stages,
  first_feature = 256,  ///< Plus its `FeatureId`.
};

struct SectionHeader {
  Section id;
  std::uint16_t version;
  std::uint32_t size;  ///< Of what follows; a multiple of four.

  friend constexpr bool operator==(const SectionHeader&, const SectionHeader&) = default;
};

/// The others follow one stream from sample to sample, and start empty.
constexpr bool is_in_models(Section id) {
  return id != Section::episodes && id != Section::window && id != Section::score_queue &&
         id != Section::margin_turns && id != Section::margin_queue && id != Section::second_references &&
         id != Section::disturbance && id != Section::triage;
}

constexpr std::size_t tail_count(const Shape& shape) {
  std::size_t tails = 0;
  for (const FeatureSpec& spec : feature_specs) {
    if (has(shape.features, spec.id)) tails += spec.tails == 0 ? 1U : spec.tails * shape.channels;
  }
  return tails;
}

constexpr std::size_t calibration_knots(const Shape& shape) {
  return shape.features == FeatureSet::levels ? 20 : 32;
}

constexpr std::size_t stage_size(Section id, const Shape& shape) {
  const std::size_t channels = shape.channels;
  switch (id) {
    case Section::episodes:
      return 128;
    case Section::window:
      return 12 + 4 * channels * shape.history;
    case Section::front_end:
      return 12 * channels;
    case Section::baselines:
      return 8 + 32 * channels;
    case Section::relations:
      return has(shape.features, FeatureId::relation) ? 4 * channels * channels : 0;
    case Section::reservoir:
      return 8 + padded(shape.reservoir * (8 + channels));
    case Section::calibration:
      return 32 + TailView::bytes(calibration_knots(shape));
    case Section::score_queue:
      return 4 + 8 * std::min<std::size_t>(tail_count(shape), 32);
    case Section::schedule:
      return 20;
    case Section::margin_turns:
      return 8;
    case Section::margin_queue:
      return 4 + 8 * (8 + tail_count(shape));
    case Section::warm_up:
    case Section::sensor_faults:
      return 16 * channels;
    case Section::second_references:
      return 28 * channels;
    case Section::wear:
      return 16 + 32 * channels;
    case Section::disturbance:
      return 16;
    case Section::triage:
      return 12 + 8 * channels;
    case Section::alarm_options:
      return 16;
    case Section::counters:
      return has(shape.features, FeatureId::counters) ? 8 + 20 * channels : 0;
    case Section::routine:
      return has(shape.features, FeatureId::routine) ? 96 + (1824 + 4 * channels) * channels : 0;
    default:
      return 0;
  }
}

inline constexpr std::size_t stage_count = static_cast<std::size_t>(Section::end_of_stages) - 1;
inline constexpr std::size_t section_count = stage_count + feature_specs.size();

constexpr Section section_of(FeatureId id) {
  return static_cast<Section>(static_cast<unsigned>(Section::first_feature) + static_cast<unsigned>(id));
}

/// The sections in the order in which they lie, for an `index` under `section_count`. One that the shape
/// lacks has a size of 0. A stage whose section changes gets a new version here, and a migration.
constexpr SectionHeader section_header(std::size_t index, const Shape& shape) {
  if (index < stage_count) {
    const auto id = static_cast<Section>(index + 1);
    return {id, 1, static_cast<std::uint32_t>(stage_size(id, shape))};
  }
  const FeatureSpec& spec = feature_specs[index - stage_count];
  const std::size_t size = Margins::memory_needed(spec.columns(shape.channels), shape.knots, spec.sides()) +
                           4U * spec.floats * shape.channels;
  return {section_of(spec.id), spec.version,
          static_cast<std::uint32_t>(has(shape.features, spec.id) ? size : 0)};
}

/// Bytes of state, which is what a save holds.
constexpr std::size_t state_size(const Shape& shape) {
  std::size_t size = 0;
  for (std::size_t i = 0; i < section_count; ++i) {
    const std::size_t own = section_header(i, shape).size;
    size += own == 0 ? 0 : sizeof(SectionHeader) + own;
  }
  return size;
}

/// Room for the object of a feature or an optional stage, on any core.
inline constexpr std::size_t feature_object_size = 144;
inline constexpr std::size_t counters_object_size = 48;
inline constexpr std::size_t routine_object_size = 256;

/// Bytes that hold a bit for each channel of each tail of each feature, in rows of a power of two.
constexpr std::size_t gate_flags_row(std::size_t channels) { return std::bit_ceil((channels + 7) / 8); }
constexpr std::size_t gate_flags_size(std::size_t channels) {
  return (2 * feature_specs.size() * gate_flags_row(channels) + 7) / 8 * 8;
}

/// Bytes of memory, aligned to eight, that a monitor of this shape works in.
constexpr std::size_t memory_needed(const Shape& shape) {
  constexpr std::size_t scratch_arrays = 7;
  std::size_t size = state_size(shape) + 4 + 4 * scratch_arrays * shape.channels + 8 * tail_count(shape) +
                     gate_flags_size(shape.channels) + padded(shape.channels);
  if (has(shape.features, FeatureId::relation)) size += 16U * shape.channels;
  if (has(shape.features, FeatureId::counters)) size += counters_object_size + 4;
  if (has(shape.features, FeatureId::routine)) size += routine_object_size + 4 + 20U * shape.channels;
  for (const FeatureSpec& spec : feature_specs) {
    if (has(shape.features, spec.id))
      size += feature_object_size + 4U * (shape.channels + shape.channels % 2U);
  }
  return (size + 7) / 8 * 8;
}

/// Saved state that need not lie in memory.
class StateSource {
 public:
  std::size_t size = 0;
  Shape shape{};
  std::uint8_t format = 0;  ///< The version of the file that holds it.

  /// False on failure. Nothing past `size` is asked for.
  virtual bool read(std::size_t offset, std::span<std::byte> bytes) = 0;

 protected:
  ~StateSource() = default;
};

}  // namespace tailwatch
