#include "tailwatch/detector/line_protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace tailwatch::detector {
namespace {

constexpr std::size_t longest_tag = 2048;

void add_tag(std::string& line, std::string_view key, std::string_view value) {
  if (value.empty()) return;
  line += fmt::format(",{}=", key);
  // Line protocol is UTF-8, so a long name is cut between characters.
  std::size_t size = std::min(value.size(), longest_tag);
  while (size < value.size() && (value[size] & 0xc0) == 0x80) --size;
  for (const char c : value.substr(0, size)) {
    const auto byte = static_cast<unsigned char>(c);
    // A tag cannot hold a line end, and versions of InfluxDB disagree about backslashes.
    if (byte < 0x20 || byte == 0x7f || c == '\\') {
      line += fmt::format("%{:02X}", byte);
    } else {
      if (c == ',' || c == '=' || c == ' ') line += '\\';
      line += c;
    }
  }
}

/// Line protocol has no NaN and no infinity.
template <class Real>
void add_field(std::string& line, std::string_view key, Real value) {
  if (std::isfinite(value)) line += fmt::format(",{}={}", key, value);
}

}  // namespace

std::string to_line_protocol(const NamedEvent& event) {
  // The words are those of the JSON form, whose text is valid UTF-8.
  const auto json = nlohmann::json::parse(json_line(to_json(event)));
  const auto word = [](const nlohmann::json& object, const char* key) {
    const auto found = object.find(key);
    return found != object.end() && found->is_string() ? found->get<std::string>() : std::string();
  };
  const auto causes = event.event.causes();
  const auto first = causes.empty() ? nlohmann::json::object() : json.at("channels").at(0);

  // Points with the same tags and time overwrite each other, and all undated lines of a request get one time.
  // So the episode is a tag, and a notice, which has none, is tagged with its row. Tags are sorted.
  std::string line = "tailwatch";
  add_tag(line, "channel", word(first, "name"));
  add_tag(line, "class", word(json, "class"));
  add_tag(line, "ending", word(json, "ending"));
  add_tag(line, "episode", std::to_string(event.event.episode));
  add_tag(line, "event", word(json, "event"));
  if (event.event.episode == 0) add_tag(line, "notice", std::to_string(event.event.row));
  add_tag(line, "stream", word(json, "stream"));
  add_tag(line, "symptom", word(first, "symptom"));

  line += fmt::format(" row={}i,length={}i", event.event.row, event.event.length);
  add_field(line, "rarity", event.event.rarity);
  if (!causes.empty()) {
    add_field(line, "observed", causes[0].observed<double>());
    add_field(line, "expected", causes[0].expected<double>());
    add_field(line, "share", causes[0].share);
  }
  if (event.time.kind == Time::Kind::elapsed) {
    add_field(line, "elapsed", static_cast<double>(event.time.nanoseconds) / 1e9);
  } else if (event.time) {
    line += fmt::format(" {}", event.time.nanoseconds);
  }
  return line;
}

}  // namespace tailwatch::detector
