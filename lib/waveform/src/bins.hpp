#pragma once

#include <algorithm>
#include <cstddef>

namespace tailwatch::waveform {

/// The first bin at or past a place, kept from `least` to `most`.
inline std::size_t bin_from(float place, std::size_t least, std::size_t most) {
  const float kept = std::clamp(place, static_cast<float>(least), static_cast<float>(most));
  const auto whole = static_cast<std::size_t>(kept);
  return whole + (static_cast<float>(whole) < kept ? 1 : 0);
}

}  // namespace tailwatch::waveform
