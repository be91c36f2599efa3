#pragma once

// nanopb callbacks that move a message's unbounded fields to and from the standard containers.

#include <exception>
#include <string>
#include <vector>

#include "messages.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::wire {

/// The most names, facts or intervals in one list. An empty one takes 2 bytes in a file and 32 in memory.
inline constexpr std::size_t max_list_size = std::size_t{1} << 20;

/// Calls `Write(stream, field, value)` to encode a field.
template <auto Write, class T>
pb_callback_t writer(const T& value) {
  const auto call = [](pb_ostream_t* stream, const pb_field_t* field, void* const* argument) {
    return Write(stream, field, *static_cast<const T*>(*argument));
  };
  return {{.encode = call}, const_cast<T*>(&value)};
}

template <auto Read, class T>
bool read_guarded(pb_istream_t* stream, T& value) {
  try {
    return Read(stream, value);
  } catch (const std::exception&) {
    return false;
  }
}

/// As `field_reader`, but no exception passes through nanopb's C.
template <auto Read, class T>
pb_callback_t reader(T& value) {
  return field_reader<read_guarded<Read, T>>(value);
}

template <class Buffer>
bool write_bytes(pb_ostream_t* stream, const pb_field_t* field, const Buffer& bytes) {
  return pb_encode_tag_for_field(stream, field) &&
         pb_encode_string(stream, reinterpret_cast<const pb_byte_t*>(bytes.data()), bytes.size());
}

template <class Buffer>
bool read_bytes(pb_istream_t* stream, Buffer& bytes) {
  const auto field = take_field(stream);
  const auto* first = reinterpret_cast<const typename Buffer::value_type*>(field.data());
  bytes.assign(first, first + field.size());
  return true;
}

template <auto Write, class T>
bool write_list(pb_ostream_t* stream, const pb_field_t* field, const std::vector<T>& list) {
  for (const T& one : list) {
    if (!Write(stream, field, one)) return false;
  }
  return list.size() <= max_list_size;
}

template <auto Read, class T>
bool read_into_list(pb_istream_t* stream, std::vector<T>& list) {
  return list.size() < max_list_size && Read(stream, list.emplace_back());
}

template <auto Write, class T>
pb_callback_t list_writer(const std::vector<T>& list) {
  return writer<write_list<Write, T>>(list);
}

template <auto Read, class T>
pb_callback_t list_reader(std::vector<T>& list) {
  return reader<read_into_list<Read, T>>(list);
}

inline constexpr auto write_text = write_bytes<std::string>;
inline constexpr auto read_text = read_bytes<std::string>;

/// The message as a whole file.
Bytes encode_file(FileKind kind, const pb_msgdesc_t* fields, const void* message);
/// Returns the body. Throws unless `status` is ok and `file` ends where its header says; a state may go on
/// with erased flash, as the dump of a slot does.
std::span<const std::byte> require_whole(Status status, std::span<const std::byte> file, FileKind kind,
                                         const std::string& name);
/// The sections of today's format that a model's start, or a state, of an earlier one stands for.
Bytes migrate_start(const Model& model, const std::string& name);
ClockState::Spacing migrate_spacing(std::vector<std::int64_t> intervals);
Bytes migrate_state(const StateFile& state, std::uint8_t format, const std::string& name);
/// Reads the file at `path`, stopping early if it is not tailwatch's.
Bytes read_file(const std::filesystem::path& path);

}  // namespace tailwatch::wire
