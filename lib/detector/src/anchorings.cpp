#include "tailwatch/detector/anchorings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tailwatch/wire/error.hpp"

namespace tailwatch::detector {

std::vector<Anchoring> Anchorings::of(std::span<const std::string> channels) const {
  std::vector<Anchoring> each;
  for (const std::string& channel : channels) {
    each.push_back(std::ranges::count(anchored, channel) != 0    ? Anchoring::anchored
                   : std::ranges::count(wandering, channel) != 0 ? Anchoring::wandering
                                                                 : Anchoring::learnt);
  }
  return each;
}

void Anchorings::require_among(std::span<const std::string> channels) const {
  for (const auto& [option, names] : {std::pair{"--anchored", &anchored}, {"--wandering", &wandering}}) {
    for (const std::string& name : *names) {
      if (std::ranges::count(channels, name) == 0) {
        throw DataError(fmt::format("{}: there is no channel '{}'; the channels are {}", option, name,
                                    fmt::join(channels, ", ")));
      }
    }
  }
}

}  // namespace tailwatch::detector
