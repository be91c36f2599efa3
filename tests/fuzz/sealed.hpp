#pragma once

// Gets a fuzzer's bytes past the checksums and the checks of size, to the code behind them.

#include <algorithm>
#include <map>
#include <random>

#include "tailwatch/fast_math.hpp"
#include "tailwatch/monitor.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::fuzz {

inline wire::Bytes sealed(std::span<const std::byte> body, wire::FileKind kind,
                          std::uint8_t version = format_version) {
  wire::Bytes file(body.size() + wire::envelope_size);
  std::ranges::copy(body, file.begin() + wire::header_size);
  wire::seal_envelope(file, kind, version);
  return file;
}

/// `changes` is triples: an offset of two bytes, and the byte to put there.
inline wire::Bytes patched(wire::Bytes bytes, std::span<const std::byte> changes) {
  for (; changes.size() >= 3; changes = changes.subspan(3)) {
    const auto offset =
        std::to_integer<std::size_t>(changes[0]) + 256 * std::to_integer<std::size_t>(changes[1]);
    bytes[offset % bytes.size()] = changes[2];
  }
  return bytes;
}

/// Noise, with a burst of extreme and missing values near the end.
template <class Take>
void for_each_sample(std::size_t channels, int count, Take take) {
  std::minstd_rand random;
  std::vector<float> sample(channels);
  for (int left = count; left > 0; --left) {
    for (float& value : sample) value = static_cast<float>(random() % 1000) * (left / 10 == 4 ? 1e30F : 1);
    if (left % 50 == 0 && channels > 0) sample[0] = not_a_number;
    take(sample);
  }
}

/// The state of a monitor that has warmed up and been through an episode. Valid until the next call.
inline const wire::Bytes& warm_state(const Shape& shape) {
  static std::map<FeatureSet, std::pair<Shape, wire::Bytes>> latest;
  auto& [known, memory] = latest[shape.features];
  if (known == shape) return memory;
  known = shape;
  memory.assign(memory_needed(shape), {});
  Monitor monitor(memory);
  static_cast<void>(monitor.start(shape));
  for_each_sample(shape.channels, 500, [&](std::span<const float> sample) { monitor.push(sample); });
  memory.resize(state_size(shape));
  return memory;
}

}  // namespace tailwatch::fuzz
