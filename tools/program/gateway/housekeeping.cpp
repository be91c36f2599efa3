#include "gateway/housekeeping.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "table/names.hpp"
#include "table/text.hpp"

namespace tailwatch::gateway {
namespace {

struct TopicShape {
  std::string_view start;
  std::string_view end;
};

constexpr TopicShape housekeeping_topics[] = {
    {"", "/set"},
    {"", "/get"},
    {"", "/command"},
    {"", "/debug"},
    {"zigbee2mqtt/bridge/", ""},
    {"zigbee2mqtt/", "/availability"},
    {"esphome/discover", ""},
    // Tasmota
    {"cmnd/", ""},
    {"tasmota/discovery/", ""},
    {"tele/", "/STATE"},
    {"tele/", "/INFO1"},
    {"tele/", "/INFO2"},
    {"tele/", "/INFO3"},
    {"stat/", "/RESULT"},
    // Shelly
    {"shelly", "/online"},
    {"shellies/", "/online"},
    {"shellies/", "/announce"},
    {"shellies/", "/info"},
    {"", "/status/sys"},
    {"", "/status/wifi"},
    {"", "/status/mqtt"},
    {"", "/status/cloud"},
};

/// Words in a row; $ is the end of the name.
constexpr std::string_view housekeeping_phrases[] = {
    " uptime ",
    " linkquality ",
    " link quality ",
    " lqi ",
    " rssi ",
    " wifi signal ",
    " wifi channel ",
    " heap $",
    " heap free ",
    " battery $",
    " batt $",
    " battery level ",
    " battery percent ",
    " version $",
    " update progress ",
    " update remaining ",
    " outage count ",
    " params sys ",
    " by minute ",
    " minute ts ",
    " energy yesterday ",
    " energy period ",
};

}  // namespace

bool is_housekeeping_topic(std::string_view topic) {
  const auto fits = [&](const TopicShape& shape) {
    // Comparing one byte first keeps this cheap for every other message.
    if (shape.start.empty() ? topic.back() != shape.end.back() : topic[0] != shape.start[0]) return false;
    return topic.starts_with(shape.start) && topic.ends_with(shape.end);
  };
  if (topic.empty()) return false;
  return std::ranges::any_of(housekeeping_topics, fits) ||
         (topic.starts_with("zigbee2mqtt/") && topic.find("/set/") != std::string_view::npos);
}

bool is_housekeeping_field(std::string_view name) {
  const std::string words = fmt::format(" {} $", fmt::join(table::words_of(name), " "));
  return std::ranges::any_of(
      housekeeping_phrases, [&](std::string_view phrase) { return words.find(phrase) != std::string::npos; });
}

bool is_state_word(std::string_view payload) {
  return !payload.empty() && table::is_letter(payload.back()) &&
         table::is_one_of(payload, {"on", "off", "online", "offline", "open", "closed", "unavailable",
                                    "unknown", "none", "null"});
}

void mark_zigbee_housekeeping(std::span<Field> fields) {
  // On mains power, "voltage" is a measurement; otherwise it is the battery's.
  const bool on_battery = std::ranges::find(fields, "battery", &Field::name) != fields.end();
  for (Field& field : fields) {
    if (field.name == "elapsed" || (on_battery && field.name == "voltage")) {
      field.incidental = true;
    }
  }
}

}  // namespace tailwatch::gateway
