#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tailwatch::wire {

/// The CRC-32 of zlib and Ethernet, of bytes that may come in pieces.
class Crc32 {
 public:
  Crc32& add(std::span<const std::byte> bytes);
  [[nodiscard]] std::uint32_t value() const;

 private:
  std::uint32_t remainder_ = 0xFFFFFFFF;
};

inline std::uint32_t crc32(std::span<const std::byte> bytes) { return Crc32().add(bytes).value(); }

/// The CRC of any bytes followed by their own CRC, little-endian.
inline constexpr std::uint32_t crc_residue = 0x2144DF1C;

}  // namespace tailwatch::wire
