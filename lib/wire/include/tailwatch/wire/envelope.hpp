#pragma once

// The frame around every model, state and event: a header, a body and a checksum. See docs/format.md.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tailwatch/model.hpp"
#include "tailwatch/status.hpp"
#include "tailwatch/wire/crc.hpp"

namespace tailwatch::wire {

enum class FileKind : std::uint8_t { other, model, state, events };

inline constexpr std::uint8_t magic_tag = 0x0D;
inline constexpr std::uint32_t magic = 0x0A575489;  // "\x89TW\n"
using tailwatch::format_version;
inline constexpr std::uint8_t event_version = 3;
inline constexpr std::size_t header_size = 24;
inline constexpr std::size_t trailer_size = 5;
inline constexpr std::size_t envelope_size = header_size + trailer_size;
inline constexpr std::size_t max_file_size = std::size_t{1} << 28;

struct Header {
  FileKind kind = FileKind::other;
  std::uint32_t length = 0;  ///< Of the whole file.
  std::uint8_t version = format_version;
};

/// Checks the header at the start of `bytes`. It has a checksum of its own, so a flipped bit in the length or
/// the version reads as damage, not as a cut or newer file.
Status read_header(std::span<const std::byte> bytes, Header& header);
void write_header(const Header& header, std::span<std::byte, header_size> bytes);
/// `crc` is that of the header and the body.
void write_trailer(Crc32 crc, std::span<std::byte, trailer_size> trailer);
/// Ends the first `size` bytes of `buffer` with their trailer, and returns them with it.
std::span<std::byte> append_trailer(std::span<std::byte> buffer, std::size_t size);

struct Envelope {
  std::span<const std::byte> body;
  std::uint32_t crc = 0;
  std::uint8_t version = 0;
};

/// Checks the file at the start of `bytes`, which may go on past its end, as a flash slot does.
Status open_envelope(std::span<const std::byte> bytes, FileKind kind, Envelope& envelope);
/// Writes the header and the trailer of `file`, whose body is in place.
void seal_envelope(std::span<std::byte> file, FileKind kind, std::uint8_t version = format_version);

}  // namespace tailwatch::wire
