#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tailwatch::mqtt {

/// A topic that may be published to: UTF-8 with no wildcard and no control character.
bool is_topic(std::string_view text);
/// A filter that may be subscribed to.
bool is_filter(std::string_view text);
bool matches(const std::string& filter, const char* topic);

/// Any bytes as one level of a topic. Different texts give different levels.
std::string escape_level(std::string_view text);

/// Filters that match all that the given ones match, no two of which match one topic: a broker may send a
/// message once for each filter that it matches. They can match more than the given ones.
std::vector<std::string> without_overlap(const std::vector<std::string>& filters);

}  // namespace tailwatch::mqtt
