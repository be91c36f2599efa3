#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tailwatch::gateway {

/// The same on every machine and in every version: shards, file names and event ids rest on it.
std::uint64_t stable_hash(std::string_view text);

/// A stream's name as a file name that cannot leave its folder or hide in it.
std::string state_file_name(std::string_view stream);

/// One of `count` parts of all streams. Going from N parts to N + 1 moves streams only to the new one.
struct Shard {
  std::uint32_t index = 0;
  std::uint32_t count = 1;

  /// "I/N". Parts may be counted from 0 or from 1, since N/N is 0/N. Throws UsageError.
  static Shard parse(std::string_view text);
  [[nodiscard]] bool owns(std::string_view stream) const;
};

struct NameHash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// A map that can be searched with a string_view.
template <class Value>
using ByName = std::unordered_map<std::string, Value, NameHash, std::equal_to<>>;

}  // namespace tailwatch::gateway
