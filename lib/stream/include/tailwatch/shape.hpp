#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tailwatch/feature_list.h"
#include "tailwatch/tail.hpp"

namespace tailwatch {

inline constexpr std::size_t max_channels = 256;

enum class FeatureId : std::uint8_t {
#define TAILWATCH_FEATURE_ID(name, type, id, ...) name = (id),
  TAILWATCH_FEATURES(TAILWATCH_FEATURE_ID)
#undef TAILWATCH_FEATURE_ID
#define TAILWATCH_STAGE_ID(name, id, sets) name = (id),
      TAILWATCH_OPTIONAL_STAGES(TAILWATCH_STAGE_ID)
#undef TAILWATCH_STAGE_ID
};

/// A line of feature_list.h.
struct FeatureSpec {
  enum Sets : std::uint8_t { in_levels = 1, in_rows = 2, in_series = 4 };

  FeatureId id;
  std::uint8_t version;
  std::uint8_t sets;
  std::uint8_t tails;
  std::uint8_t floats;

  /// How many values it gives for each sample.
  [[nodiscard]] constexpr std::size_t columns(std::size_t channels) const {
    return tails == 0 ? 1 : channels;
  }
  [[nodiscard]] constexpr Sides sides() const { return tails == 2 ? Sides::both : Sides::upper; }
};

inline constexpr auto feature_specs = [] {
  using enum FeatureSpec::Sets;
#define TAILWATCH_FEATURE_SPEC(name, type, id, ...) FeatureSpec{FeatureId::name, __VA_ARGS__},
  return std::array{TAILWATCH_FEATURES(TAILWATCH_FEATURE_SPEC)};
#undef TAILWATCH_FEATURE_SPEC
}();

/// A feature or an optional stage, by its name.
struct Listed {
  FeatureId id;
  const char* name;
  std::uint8_t sets;
};

/// All that a shape can list.
inline constexpr auto listed_features = [] {
  using enum FeatureSpec::Sets;
#define TAILWATCH_LISTED_FEATURE(name, type, id, version, sets, ...) Listed{FeatureId::name, #name, sets},
#define TAILWATCH_LISTED_STAGE(name, id, sets) Listed{FeatureId::name, #name, sets},
  return std::array{TAILWATCH_FEATURES(TAILWATCH_LISTED_FEATURE)
                        TAILWATCH_OPTIONAL_STAGES(TAILWATCH_LISTED_STAGE)};
#undef TAILWATCH_LISTED_FEATURE
#undef TAILWATCH_LISTED_STAGE
}();

constexpr std::uint32_t features_in(unsigned sets) {
  std::uint32_t bits = 0;
  for (const Listed& one : listed_features)
    bits |= (one.sets & sets) != 0 ? 1U << static_cast<unsigned>(one.id) : 0;
  return bits;
}

/// Which features and optional stages a monitor has: a bit for each `FeatureId`. Any set that has the level
/// will do.
enum class FeatureSet : std::uint32_t {
  /// Each channel's level alone: the smallest and fastest.
  levels = features_in(FeatureSpec::in_levels),
  /// Levels and the relations between channels, for rows whose order means nothing.
  rows = features_in(FeatureSpec::in_rows),
  /// Levels and relations, how they move from sample to sample, and the routine that they keep.
  series = features_in(FeatureSpec::in_series),
  all = features_in(~0U),
};

constexpr bool has(FeatureSet set, FeatureId id) {
  return (static_cast<std::uint32_t>(set) >> static_cast<unsigned>(id) & 1) != 0;
}
constexpr FeatureSet with(FeatureSet set, FeatureId id) {
  return FeatureSet{static_cast<std::uint32_t>(set) | 1U << static_cast<unsigned>(id)};
}
constexpr FeatureSet without(FeatureSet set, FeatureId id) {
  return FeatureSet{static_cast<std::uint32_t>(set) & ~(1U << static_cast<unsigned>(id))};
}
constexpr bool within(FeatureSet set, FeatureSet other) {
  return (static_cast<std::uint32_t>(set) & ~static_cast<std::uint32_t>(other)) == 0;
}

/// Everything that decides how much memory a monitor needs.
struct Shape {
  std::uint16_t channels = 0;
  FeatureSet features = FeatureSet::series;
  std::uint8_t knots = 16;      ///< In each tail sketch; a multiple of four, from 8 to 128.
  std::uint8_t reservoir = 32;  ///< How many of the largest recent samples are kept.
  std::uint8_t history = 16;    ///< How many of the latest samples are kept; at least 2.

  static constexpr Shape minimal(std::uint16_t channels) { return {channels, FeatureSet::levels, 12, 4, 3}; }

  /// Some feature compares a sample with those before it.
  [[nodiscard]] constexpr bool is_series() const { return !within(features, FeatureSet::rows); }
  /// The order of the samples means nothing.
  [[nodiscard]] constexpr bool is_unordered() const { return has(features, FeatureId::mode_distance); }

  friend constexpr bool operator==(const Shape&, const Shape&) = default;
};

constexpr bool is_valid(const Shape& shape) {
  return shape.channels >= 1 && shape.channels <= max_channels && has(shape.features, FeatureId::level) &&
         within(shape.features, FeatureSet::all) && TailView::valid_knots(shape.knots) &&
         shape.reservoir >= 1 && shape.history >= 2 && shape.history < 255;
}

}  // namespace tailwatch
