#include "slot.hpp"

#include <algorithm>

#include "messages.hpp"
#include "tailwatch/wire/crc.hpp"

namespace tailwatch::wire {
namespace {

/// The stamp is the body's first field, so that it can be found in a file too damaged to parse.
struct [[gnu::packed]] SlotStart {
  std::uint8_t magic_tag;
  std::uint32_t magic;
  std::array<std::byte, header_size - 4> rest;  ///< Up to the stamp's tag.
  std::uint64_t stamp;
};

/// Any two stamps differ in many bits.
std::uint64_t stamp_of(std::uint32_t saves) {
  return saves | std::uint64_t{crc32(std::as_bytes(std::span(&saves, 1)))} << 32;
}

bool within_a_bit(std::uint64_t one, std::uint64_t other) {
  const std::uint64_t difference = one ^ other;
  return (difference & (difference - 1)) == 0;
}

/// Reads a file from its start, and checksums what it reads.
struct SlotReader {
  Storage& storage;
  std::uint32_t address;
  Crc32 crc{};
  bool failed = false;

  bool read(std::span<std::byte> bytes) {
    failed = failed || !storage.read(address, bytes);
    address += static_cast<std::uint32_t>(bytes.size());
    crc.add(bytes);
    return !failed;
  }
  bool read_up_to(std::uint32_t end) {
    std::array<std::byte, 32> bytes;
    while (address < end &&
           read(std::span(bytes).first(std::min<std::size_t>(bytes.size(), end - address)))) {
    }
    return !failed;
  }
};

bool read_from_slot(pb_istream_t* stream, pb_byte_t* bytes, std::size_t size) {
  return static_cast<SlotReader*>(stream->state)->read(std::as_writable_bytes(std::span(bytes, size)));
}

bool locate_sections(pb_istream_t* field, SlotContent& content) {
  if (field->callback != read_from_slot) return false;
  content.sections_offset = static_cast<SlotReader*>(field->state)->address - content.address;
  content.sections_size = static_cast<std::uint32_t>(field->bytes_left);
  return pb_read(field, nullptr, field->bytes_left);
}

/// Cells that a power cut left half programmed can read differently the second time, so the file is checked
/// again as it is copied.
class SlotSource final : public StateSource {
 public:
  SlotSource(Storage& storage, const SlotContent& content)
      : content_(content), reader_{storage, content.address} {
    size = content.sections_size;
    shape = content.shape;
    format = content.header.version;
  }

  bool read(std::size_t offset, std::span<std::byte> bytes) override {
    const auto address = static_cast<std::uint32_t>(content_.address + content_.sections_offset + offset);
    if (address < reader_.address) return reader_.storage.read(address, bytes);
    return reader_.read_up_to(address) && reader_.read(bytes);
  }
  Status finish() {
    if (!reader_.read_up_to(content_.address + content_.header.length)) return Status::storage_failed;
    return reader_.crc.value() == crc_residue ? Status::ok : Status::damaged;
  }

 private:
  const SlotContent& content_;
  SlotReader reader_;
};

}  // namespace

// These two are not inlined, so that the locals of one do not lie under the other on the stack.

[[gnu::noinline]] Status read_slot(Storage& storage, std::uint32_t address, SlotContent& content) {
  SlotReader reader{storage, address};
  std::array<std::byte, header_size> bytes;
  if (!reader.read(bytes)) return Status::storage_failed;
  content = {.address = address};
  Header& header = content.header;
  const Status status = read_header(bytes, header);
  if (status != Status::ok) return status == Status::not_tailwatch ? Status::no_state : status;
  if (header.kind != FileKind::state) return Status::wrong_kind;
  if (header.length > storage.geometry.slot_size) return Status::cut_short;

  pb_istream_t input{};
  input.callback = read_from_slot;
  input.state = &reader;
  input.bytes_left = header.length - envelope_size;
  tailwatch_wire_State message{};
  message.sections = field_reader<locate_sections>(content);
  const bool decoded =
      pb_decode(&input, tailwatch_wire_State_fields, &message) && reader.read_up_to(address + header.length);
  content.saves = static_cast<std::uint32_t>(message.stamp);
  content.model_id = message.model_id;
  content.shape = from_message(message.shape, header.version);
  if (reader.failed) return Status::storage_failed;
  return decoded && reader.crc.value() == crc_residue ? Status::ok : Status::damaged;
}

[[gnu::noinline]] Status restore_slot(Storage& storage, const SlotContent& content, Monitor& monitor) {
  if (content.model_id != monitor.model_id()) return Status::mismatch;
  SlotSource source(storage, content);
  if (const Status status = monitor.restore(source); status != Status::ok) return status;
  const Status status = source.finish();
  if (status != Status::ok) monitor.relearn();
  return status;
}

bool find_earlier_slot(Storage& storage, SlotContent& content) {
  const Storage::Geometry& geometry = storage.geometry;
  for (std::uint32_t at = geometry.erase_size; at + header_size <= geometry.slot_size;
       at += geometry.erase_size) {
    if (read_slot(storage, at, content) == Status::ok && content.header.version == 1) return true;
  }
  return false;
}

bool holds_later_save(Storage& storage, unsigned slot, std::uint32_t saves) {
  SlotStart start;
  if (!storage.read(slot * storage.geometry.slot_size, std::as_writable_bytes(std::span(&start, 1))))
    return true;
  // The slot held the save before this one. A later save begins by erasing that, from its first block on.
  if (saves > 1) {
    return !within_a_bit(start.magic_tag | start.magic << 8, magic_tag | magic << 8) ||
           !within_a_bit(start.stamp, stamp_of(saves - 1));
  }
  // It held anything at all, so the second save shows only by its stamp, or by a start that has none yet.
  const auto number = static_cast<std::uint32_t>(start.stamp);
  const bool stamped =
      start.stamp == stamp_of(number) && number != UINT32_MAX;  // Which erased flash reads as.
  return within_a_bit(start.stamp, stamp_of(2)) || (start.magic_tag == magic_tag && !stamped);
}

// Inlined, its locals would be on the stack at every step of a save.
[[gnu::noinline]] void make_prefix(Monitor& monitor, std::uint32_t saves,
                                   std::span<std::byte, state_prefix_size> prefix) {
  const std::size_t sections_size = monitor.state().size();
  const auto length = static_cast<std::uint32_t>(state_prefix_size + sections_size + trailer_size);
  write_header({FileKind::state, length}, prefix.first<header_size>());

  constexpr std::size_t most_bytes = 9 + 5 + (2 + 3 + 3 * 3 + 6) + 2 + 4;
  static_assert(header_size + most_bytes <= state_prefix_size, "so none of these writes can fail");
  pb_ostream_t output = output_to(prefix.subspan(header_size));
  // The stamp goes first, as a message of its own: messages that follow each other are read as one.
  tailwatch_wire_State message{};
  message.stamp = stamp_of(saves);
  pb_encode(&output, tailwatch_wire_State_fields, &message);
  message.stamp = 0;
  message.model_id = monitor.model_id();
  message.has_shape = true;
  message.shape = to_message(monitor.shape());
  pb_encode(&output, tailwatch_wire_State_fields, &message);

  // The padding keeps every word of the state within one step of a save.
  constexpr std::size_t tags_and_padding_length = 3;
  const std::size_t used = output.bytes_written + tags_and_padding_length + varint_size(sections_size);
  static constexpr std::array<pb_byte_t, state_prefix_size - header_size> zeros{};
  pb_encode_tag(&output, PB_WT_STRING, padding_field);
  pb_encode_string(&output, zeros.data(), zeros.size() - used);
  pb_encode_tag(&output, PB_WT_STRING, tailwatch_wire_State_sections_tag);
  pb_encode_varint(&output, sections_size);
}

}  // namespace tailwatch::wire
