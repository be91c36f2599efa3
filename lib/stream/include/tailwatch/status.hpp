#pragma once

#include <cstdint>

namespace tailwatch {

/// How loading, restoring or saving went. The sample path cannot fail, so it never returns one.
enum class [[nodiscard]] Status : std::uint8_t {
  ok,
  older_state,  ///< Usable, but the newest saved state was lost and the one before it is in use.
  no_state,     ///< Nothing was saved yet.
  not_tailwatch,
  wrong_kind,  ///< For example, a state where a model was expected.
  cut_short,
  damaged,
  newer_version,
  invalid,     ///< Intact, but its content breaks an invariant.
  misaligned,  ///< Tables are used in place, so they must start on a multiple of four bytes.
  mismatch,    ///< Made for other channels or for another model.
  too_small,   ///< The caller's memory cannot hold it.
  storage_failed,
  stage_not_enabled,  ///< The model has an optional stage that this image was built without.
};

constexpr bool usable(Status status) { return status == Status::ok || status == Status::older_state; }

/// A phrase that completes "the file ...".
const char* describe(Status status);

}  // namespace tailwatch
