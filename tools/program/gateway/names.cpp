#include "gateway/names.hpp"

#include <fmt/format.h>

#include <charconv>

#include "cli/command.hpp"
#include "table/text.hpp"

namespace tailwatch::gateway {
namespace {

constexpr std::size_t longest_stem = 200;
constexpr std::uint32_t most_shards = 1024;

/// The finaliser of SplitMix64.
std::uint64_t scrambled(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

}  // namespace

std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return scrambled(hash);
}

std::string state_file_name(std::string_view stream) {
  std::string stem;
  for (const char c : stream) {
    if (table::is_letter(c) || table::is_digit(c) || c == '_' || (c == '-' && !stem.empty())) {
      stem += c;
    } else if (c == '/') {
      stem += '+';
    } else {
      stem += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  if (stem.size() > longest_stem)
    stem = fmt::format("{:.{}}~{:016x}", stem, longest_stem, stable_hash(stream));
  return stem + ".tws";
}

Shard Shard::parse(std::string_view text) {
  const auto number = [](std::string_view digits, std::uint32_t& value) {
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return parsed.ec == std::errc{} && parsed.ptr == digits.data() + digits.size();
  };
  const std::size_t slash = text.find('/');
  Shard shard;
  if (slash == std::string_view::npos || !number(text.substr(0, slash), shard.index) ||
      !number(text.substr(slash + 1), shard.count) || shard.count == 0 || shard.count > most_shards ||
      shard.index > shard.count) {
    throw cli::UsageError(
        fmt::format("--shard: '{}' is not part I of N, such as 1/3, with N up to {}", text, most_shards));
  }
  shard.index %= shard.count;
  return shard;
}

bool Shard::owns(std::string_view stream) const {
  if (count == 1) return true;
  // As in reservoir sampling, part k takes the stream from the earlier parts with chance 1 / (k + 1).
  const std::uint64_t hash = stable_hash(stream);
  std::uint32_t owner = count - 1;
  while (scrambled(hash + owner * 0x9e3779b97f4a7c15) % (owner + 1) != 0) --owner;
  return owner == index;
}

}  // namespace tailwatch::gateway
