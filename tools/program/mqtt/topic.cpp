#include "mqtt/topic.hpp"

#include <fmt/format.h>
#include <mosquitto.h>

#include <algorithm>
#include <optional>

namespace tailwatch::mqtt {
namespace {

bool is_mqtt_text(std::string_view text) {
  return !text.empty() && text.size() <= 0xffff &&
         mosquitto_validate_utf8(text.data(), static_cast<int>(text.size())) == MOSQ_ERR_SUCCESS;
}

/// Takes the first level off `rest`, which is empty once there are no more.
std::optional<std::string_view> next_level(std::optional<std::string_view>& rest) {
  if (!rest) return std::nullopt;
  const std::string_view text = *rest;
  const std::size_t slash = text.find('/');
  rest = slash == std::string_view::npos ? std::nullopt : std::optional(text.substr(slash + 1));
  return text.substr(0, slash);
}

/// The narrowest filter that covers both, if some topic matches both.
std::optional<std::string> cover(std::string_view first, std::string_view second) {
  // A leading wildcard does not match the broker's own topics.
  if (first.starts_with('$') != second.starts_with('$')) return std::nullopt;
  std::optional<std::string_view> first_rest = first;
  std::optional<std::string_view> second_rest = second;
  std::vector<std::string_view> levels;
  while (first_rest || second_rest) {
    const auto a = next_level(first_rest);
    const auto b = next_level(second_rest);
    if (a == "#" || b == "#") {
      levels.emplace_back("#");
      break;
    }
    if (!a || !b || (a != b && a != "+" && b != "+")) return std::nullopt;
    levels.push_back(a == b ? *a : "+");
  }
  return fmt::format("{}", fmt::join(levels, "/"));
}

}  // namespace

bool is_topic(std::string_view text) {
  return is_mqtt_text(text) && mosquitto_pub_topic_check2(text.data(), text.size()) == MOSQ_ERR_SUCCESS;
}

bool is_filter(std::string_view text) {
  return is_mqtt_text(text) && mosquitto_sub_topic_check(std::string(text).c_str()) == MOSQ_ERR_SUCCESS;
}

bool matches(const std::string& filter, const char* topic) {
  bool result = false;
  return mosquitto_topic_matches_sub(filter.c_str(), topic, &result) == MOSQ_ERR_SUCCESS && result;
}

std::string escape_level(std::string_view text) {
  const bool readable = is_mqtt_text(text);
  if (readable && text.find_first_of("/+#%") == std::string_view::npos) return std::string(text);
  std::string level;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool reserved = c == '/' || c == '+' || c == '#' || c == '%';
    if (reserved || (!readable && (byte < 0x20 || byte > 0x7e))) {
      level += fmt::format("%{:02X}", byte);
    } else {
      level += c;
    }
  }
  return level;
}

std::vector<std::string> without_overlap(const std::vector<std::string>& filters) {
  std::vector<std::string> apart;
  for (std::string filter : filters) {
    for (auto other = apart.begin(); other != apart.end();) {
      if (auto both = cover(filter, *other)) {
        filter = std::move(*both);
        apart.erase(other);
        other = apart.begin();
      } else {
        ++other;
      }
    }
    apart.push_back(std::move(filter));
  }
  return apart;
}

}  // namespace tailwatch::mqtt
