#pragma once

#include <string>

#include "tailwatch/detector/event_text.hpp"

namespace tailwatch::detector {

/// The event as one line of InfluxDB line protocol, with no line end. Names cannot break out of their place.
std::string to_line_protocol(const NamedEvent& event);

}  // namespace tailwatch::detector
