#include "tailwatch/wire/envelope.hpp"

#include <algorithm>
#include <cstring>

#include "tailwatch/wire/crc.hpp"

namespace tailwatch::wire {
namespace {

/// The first fields of the File message, each behind its protobuf tag.
struct [[gnu::packed]] StoredHeader {
  std::uint8_t magic_tag = wire::magic_tag;
  std::uint32_t magic = wire::magic;
  std::uint8_t version_tag = 0x10;
  std::uint8_t version = 0;
  std::uint8_t kind_tag = 0x18;
  FileKind kind = FileKind::other;
  std::uint8_t length_tag = 0x25;
  std::uint32_t length = 0;
  std::uint8_t crc_tag = 0x2D;
  std::uint32_t crc = 0;
  std::uint8_t body_tag = 0;
  std::uint32_t body_length = 0;  ///< A varint of four bytes whatever its value, which aligns the body.
};
static_assert(sizeof(StoredHeader) == header_size);

/// The CRC of the first `size` bytes.
std::uint32_t crc_of(const StoredHeader& stored, std::size_t size) {
  return crc32(std::as_bytes(std::span(&stored, 1)).first(size));
}

}  // namespace

void write_header(const Header& header, std::span<std::byte, header_size> bytes) {
  StoredHeader stored{.version = header.version, .kind = header.kind, .length = header.length};
  stored.crc = crc_of(stored, offsetof(StoredHeader, crc));
  stored.body_tag = static_cast<std::uint8_t>((8 + static_cast<unsigned>(header.kind)) << 3 | 2);
  const std::uint32_t body = header.length - std::uint32_t{envelope_size};
  stored.body_length = 0x808080;
  for (unsigned i = 0; i < 4; ++i) stored.body_length |= (body >> 7 * i & 0x7F) << 8 * i;
  std::memcpy(bytes.data(), &stored, header_size);
}

void write_trailer(Crc32 crc, std::span<std::byte, trailer_size> trailer) {
  trailer[0] = std::byte{0x7D};
  const std::uint32_t value = crc.add(trailer.first(1)).value();
  std::memcpy(&trailer[1], &value, sizeof value);
}

std::span<std::byte> append_trailer(std::span<std::byte> buffer, std::size_t size) {
  write_trailer(Crc32().add(buffer.first(size)), buffer.subspan(size).first<trailer_size>());
  return buffer.first(size + trailer_size);
}

Status read_header(std::span<const std::byte> bytes, Header& header) {
  StoredHeader stored;
  if (!bytes.empty())
    std::memcpy(static_cast<void*>(&stored), bytes.data(), std::min(bytes.size(), header_size));
  const bool has_magic = stored.magic_tag == magic_tag && stored.magic == magic;
  stored.magic_tag = magic_tag;
  stored.magic = magic;
  const bool crc_matches = crc_of(stored, offsetof(StoredHeader, crc)) == stored.crc;
  if (!has_magic) return crc_matches ? Status::damaged : Status::not_tailwatch;
  if (bytes.size() < header_size) return Status::cut_short;
  if (!crc_matches) return Status::damaged;
  const std::uint8_t newest = stored.kind == FileKind::events ? event_version : format_version;
  if (stored.version > newest || stored.kind > FileKind::events) return Status::newer_version;
  if (stored.version == 0 || stored.length < envelope_size || stored.length > max_file_size)
    return Status::invalid;
  header = {stored.kind, stored.length, stored.version};
  std::array<std::byte, header_size> expected;
  write_header(header, expected);
  return std::ranges::mismatch(expected, bytes).in1 == expected.end() ? Status::ok : Status::damaged;
}

Status open_envelope(std::span<const std::byte> bytes, FileKind kind, Envelope& envelope) {
  Header header;
  if (const Status status = read_header(bytes, header); status != Status::ok) return status;
  if (header.kind != kind) return Status::wrong_kind;
  if (bytes.size() < header.length) return Status::cut_short;
  if (crc32(bytes.first(header.length)) != crc_residue) return Status::damaged;
  envelope.version = header.version;
  envelope.body = bytes.subspan(header_size, header.length - envelope_size);
  std::memcpy(&envelope.crc, &bytes[header.length - sizeof envelope.crc], sizeof envelope.crc);
  return Status::ok;
}

void seal_envelope(std::span<std::byte> file, FileKind kind, std::uint8_t version) {
  write_header({kind, static_cast<std::uint32_t>(file.size()), version}, file.first<header_size>());
  append_trailer(file, file.size() - trailer_size);
}

}  // namespace tailwatch::wire
