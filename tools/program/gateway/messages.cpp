#include "gateway/messages.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "gateway/names.hpp"
#include "tailwatch/detector/event_text.hpp"

namespace tailwatch::gateway {
namespace {

using nlohmann::ordered_json;

// Output starts so, and is therefore known even under another gateway's prefix or after a bridge has moved
// it.
constexpr std::string_view output_mark = R"({"source":"tailwatch",)";

/// What follows `prefix/` in a topic; empty if it starts otherwise.
std::string_view below(std::string_view prefix, std::string_view topic) {
  const bool within =
      topic.size() > prefix.size() && topic[prefix.size()] == '/' && topic.starts_with(prefix);
  return within ? topic.substr(prefix.size() + 1) : "";
}

}  // namespace

std::string_view Messages::commanded_stream(std::string_view topic) const {
  return below("commands", below(prefix, topic));
}

bool Messages::is_output(std::string_view topic, std::string_view payload) const {
  const std::string_view rest = below(prefix, topic);
  if (rest.starts_with("events/") || rest.starts_with("notices/") || rest.starts_with("status/") ||
      rest.starts_with("gateways/"))
    return true;
  if (topic.ends_with("/config") && !below(discovery.empty() ? "homeassistant" : discovery, topic).empty())
    return true;
  return payload.starts_with(output_mark);
}

Outgoing Messages::event(std::string_view topic, std::string_view stream, const ordered_json& event,
                         std::uint64_t salt) const {
  const std::string id =
      fmt::format("{:016x}-{}-{}", stable_hash(fmt::format("{} {}", salt, stream)),
                  event.at("row").get<std::uint64_t>(), event.at("event").get<std::string>());
  ordered_json json{{"source", "tailwatch"}, {"id", id}, {"stream", stream}};
  json.update(event);
  const bool of_episode = event.at("event") == "open" || event.at("event") == "close";
  return {fmt::format("{}/{}/{}", prefix, of_episode ? "events" : "notices", topic),
          detector::json_line(json), false, stable_hash(id)};
}

Outgoing Messages::status(std::string_view stream, Condition condition, std::string_view open_event,
                          const detector::Detector* measured) const {
  ordered_json json{{"source", "tailwatch"},
                    {"stream", stream},
                    {"status", condition_names[static_cast<std::size_t>(condition)]},
                    {"gateway", gateway}};
  const auto opened = ordered_json::parse(open_event, nullptr, false);
  for (const char* key : {"episode", "time", "rarity", "class", "channels"}) {
    if (opened.contains(key)) json[key] = opened[key];
  }
  if (measured != nullptr) {
    json["health"] = detector::rounded_health(measured->monitor().health());
    for (std::size_t c = 0; const std::string& channel : measured->channels())
      json["channel_health"][channel] = detector::rounded_health(measured->monitor().health(c++));
  }
  return {fmt::format("{}/status/{}", prefix, stream), detector::json_line(json), true};
}

std::vector<Outgoing> Messages::introductions(std::string_view stream) const {
  if (discovery.empty()) return {};
  // Home Assistant takes only letters, digits, _ and - in an id. Templates hold no text from a topic.
  const std::string id = fmt::format("tailwatch_{:016x}", stable_hash(fmt::format("{}/{}", prefix, stream)));
  const std::string status_topic = fmt::format("{}/status/{}", prefix, stream);
  const auto entity = [&](std::string_view component, std::string_view name, const ordered_json& own) {
    const std::string unique_id = fmt::format("{}_{}", id, component);
    ordered_json json{{"name", name},
                      {"unique_id", unique_id},
                      {"state_topic", status_topic},
                      {"availability_topic", presence_topic()},
                      {"device", {{"identifiers", {id}}, {"name", stream}, {"model", "tailwatch stream"}}},
                      {"origin", {{"name", "tailwatch"}}}};
    json.update(own);
    return Outgoing{fmt::format("{}/{}/{}/config", discovery, component, unique_id),
                    detector::json_line(json), true};
  };
  return {entity("binary_sensor", "Alarm",
                 {{"device_class", "problem"},
                  {"value_template", "{{ 'ON' if value_json.episode is defined else 'OFF' }}"},
                  {"json_attributes_topic", status_topic}}),
          entity("sensor", "Status",
                 {{"device_class", "enum"},
                  {"options", condition_names},
                  {"value_template", "{{ value_json.status }}"}})};
}

}  // namespace tailwatch::gateway
