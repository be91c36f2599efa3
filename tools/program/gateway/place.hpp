#pragma once

#include <cstddef>
#include <string_view>

namespace tailwatch::gateway {

/// Where a topic's numbers go.
struct Place {
  std::string_view stream;
  std::string_view part;  ///< Names the topic within its stream, if that is joined from several.
};

/// The first `levels` levels name the stream. If that is 0, they all do, except the last for a single number.
inline Place place_of(std::string_view topic, std::size_t levels, bool single_number) {
  constexpr std::size_t none = std::string_view::npos;
  std::size_t slash = levels > 0 ? topic.find('/') : single_number ? topic.rfind('/') : none;
  for (std::size_t level = 1; level < levels && slash != none; ++level) slash = topic.find('/', slash + 1);
  if (slash == none || slash == 0) return {topic, ""};
  const Place place{topic.substr(0, slash), topic.substr(slash + 1)};
  // ESPHome's NODE/sensor/NAME/state. Its sensors keep their own rhythms, so each stays a stream.
  if (levels == 0 && place.part == "state") {
    const std::size_t name = place.stream.rfind('/') + 1;
    if (topic.substr(0, name).ends_with("/sensor/")) return {place.stream, place.stream.substr(name)};
  }
  return place;
}

}  // namespace tailwatch::gateway
