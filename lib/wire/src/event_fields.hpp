#pragma once

#include "messages.hpp"
#include "tailwatch/event.hpp"

namespace tailwatch::wire {

// Where a short event packs each part of a cause. The channel takes the low byte.
inline constexpr unsigned symptom_shift = 8;
inline constexpr unsigned direction_shift = 11;
inline constexpr unsigned share_shift = 13;
inline constexpr unsigned high_symptom_shift = 20;

static_assert(max_channels <= 256);
static_assert(std::extent_v<decltype(tailwatch_wire_Event::causes)> == Event::max_causes);
static_assert(static_cast<int>(EventKind::routine) == tailwatch_wire_EventKind_EVENT_KIND_ROUTINE);
static_assert(static_cast<int>(Ending::acknowledged) == tailwatch_wire_Ending_ENDING_ACKNOWLEDGED);
static_assert(static_cast<int>(last_symptom) == tailwatch_wire_Symptom_SYMPTOM_QUIET);

}  // namespace tailwatch::wire
