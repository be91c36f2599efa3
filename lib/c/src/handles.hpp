#pragma once

#include <new>

#include "tailwatch.h"
#include "tailwatch/pipeline.hpp"

#if __FINITE_MATH_ONLY__
#error "compile tailwatch without -ffast-math or -Ofast: NaN marks a missing value"
#endif

namespace tailwatch {

static_assert(sizeof(Pipeline) <= sizeof(tailwatch_monitor));
static_assert(alignof(Pipeline) <= alignof(tailwatch_monitor));

inline Pipeline& pipeline_of(tailwatch_monitor* monitor) {
  return *std::launder(reinterpret_cast<Pipeline*>(monitor));
}
inline const Pipeline& pipeline_of(const tailwatch_monitor* monitor) {
  return *std::launder(reinterpret_cast<const Pipeline*>(monitor));
}

// C's constants are C++'s enumerations, in the same order.
static_assert(TAILWATCH_STAGE_NOT_ENABLED == static_cast<int>(Status::stage_not_enabled));
static_assert(TAILWATCH_ALARM == static_cast<int>(Phase::alarm));
static_assert(TAILWATCH_ROUTINE == static_cast<int>(EventKind::routine));
static_assert(TAILWATCH_ACKNOWLEDGED == static_cast<int>(Ending::acknowledged));
static_assert(TAILWATCH_QUIET == static_cast<int>(last_symptom));
static_assert(TAILWATCH_WANDERING == static_cast<int>(Anchoring::wandering));
static_assert(TAILWATCH_NO_CLASSIFIER == Label::none && TAILWATCH_UNKNOWN_CLASS == Label::unknown);

inline tailwatch_status to_c(Status status) { return static_cast<tailwatch_status>(status); }
inline tailwatch_verdict to_c(Verdict verdict) {
  return {static_cast<std::uint8_t>(verdict.phase), static_cast<std::uint8_t>(verdict.event)};
}

}  // namespace tailwatch
