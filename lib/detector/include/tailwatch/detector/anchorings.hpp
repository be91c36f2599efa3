#pragma once

#include <span>
#include <string>
#include <vector>

#include "tailwatch/settings.hpp"

namespace tailwatch::detector {

/// The channels for which the user has overruled what would be learnt, by name.
struct Anchorings {
  std::vector<std::string> anchored;
  std::vector<std::string> wandering;

  /// One for each of `channels`.
  [[nodiscard]] std::vector<Anchoring> of(std::span<const std::string> channels) const;
  /// Throws DataError if a name is none of `channels`.
  void require_among(std::span<const std::string> channels) const;
};

}  // namespace tailwatch::detector
