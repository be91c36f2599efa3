#pragma once

// What devices say about themselves, or are told, as opposed to what they measure. A monitor would take each
// restart and firmware update for an alarm.

#include <span>
#include <string_view>

#include "gateway/payload.hpp"

namespace tailwatch::gateway {

/// Requests, logs, discovery and a device's own statistics. Also true of a filter that asks for such topics.
bool is_housekeeping_topic(std::string_view topic);

/// Radio quality, uptime, battery charge, versions, and figures that only repeat a meter's.
bool is_housekeeping_field(std::string_view name);

/// A payload such as "ON" or "offline".
bool is_state_word(std::string_view payload);

/// Zigbee2MQTT adds this field to every device's own.
inline constexpr std::string_view zigbee_mark = "linkquality";
/// Marks as incidental the fields whose names mean housekeeping only beside `zigbee_mark`.
void mark_zigbee_housekeeping(std::span<Field> fields);

}  // namespace tailwatch::gateway
