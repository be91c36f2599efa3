#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "tailwatch/detector/detector.hpp"

namespace tailwatch::gateway {

struct Outgoing {
  std::string topic;
  std::string payload;
  bool retain = false;
  std::uint64_t key = 0;  ///< The same if a replay raises the message again.
};

enum class Condition : std::uint8_t { warming_up, normal, alarm, silent };
inline constexpr std::array<std::string_view, 4> condition_names{"warming_up", "normal", "alarm", "silent"};

/// The gateway's own topics, and what it publishes on them.
struct Messages {
  std::string prefix;
  std::string gateway;    ///< This gateway's name.
  std::string discovery;  ///< Home Assistant's prefix; empty if it is off.

  [[nodiscard]] std::string presence_topic() const { return prefix + "/gateways/" + gateway; }
  [[nodiscard]] std::string command_filter() const { return prefix + "/commands/#"; }
  /// The stream that a topic addresses a command to; empty if it is no command topic.
  [[nodiscard]] std::string_view commanded_stream(std::string_view topic) const;
  /// Whether some gateway published this, or it describes a device to Home Assistant.
  [[nodiscard]] bool is_output(std::string_view topic, std::string_view payload) const;

  /// `salt` tells apart events of one stream that have the same row and kind.
  [[nodiscard]] Outgoing event(std::string_view topic, std::string_view stream,
                               const nlohmann::ordered_json& event, std::uint64_t salt) const;
  /// `open_event` is the JSON of the event that opened the present episode, if there is one. `measured`
  /// gives the health, if that is known.
  [[nodiscard]] Outgoing status(std::string_view stream, Condition condition, std::string_view open_event,
                                const detector::Detector* measured = nullptr) const;
  /// Describes a stream to Home Assistant; empty if that is off.
  [[nodiscard]] std::vector<Outgoing> introductions(std::string_view stream) const;
};

}  // namespace tailwatch::gateway
