#pragma once

#include <cstdint>
#include <string_view>

#include "gateway/rules.hpp"
#include "gateway/stream.hpp"

namespace tailwatch::gateway {

bool is_firmware_event(std::string_view payload);

/// Passes on an event from a device that runs its own monitor, as JSON with the rule's names, and sets the
/// device's status. The gateway keeps nothing of such a device.
void relay_event(std::string_view topic, std::string_view payload, std::int64_t arrival, const Rule& rule,
                 Surroundings& around);

}  // namespace tailwatch::gateway
