#pragma once

// What the device's and the host's halves share about nanopb's messages.

#include <pb_decode.h>
#include <pb_encode.h>

#include <array>
#include <span>

#include "tailwatch.pb.h"
#include "tailwatch/model.hpp"
#include "tailwatch/status.hpp"

#if defined(PB_BUFFER_ONLY) || defined(PB_WITHOUT_64BIT)
#error "tailwatch needs nanopb built without PB_BUFFER_ONLY and PB_WITHOUT_64BIT"
#endif

namespace tailwatch::wire {

inline constexpr std::uint32_t padding_field = 15;

inline pb_istream_t input_of(std::span<const std::byte> bytes) {
  return pb_istream_from_buffer(reinterpret_cast<const pb_byte_t*>(bytes.data()), bytes.size());
}

inline pb_ostream_t output_to(std::span<std::byte> bytes) {
  return pb_ostream_from_buffer(reinterpret_cast<pb_byte_t*>(bytes.data()), bytes.size());
}

inline std::size_t varint_size(std::size_t value) {
  pb_ostream_t counter = PB_OSTREAM_SIZING;
  pb_encode_varint(&counter, value);
  return counter.bytes_written;
}

/// Consumes a `bytes` field of a stream over memory, and returns it where it lies.
inline std::span<const std::byte> take_field(pb_istream_t* field) {
  const std::span bytes(static_cast<const std::byte*>(field->state), field->bytes_left);
  pb_read(field, nullptr, bytes.size());
  return bytes;
}

/// Calls `Read(stream, value)` for each occurrence of a field.
template <auto Read, class T>
pb_callback_t field_reader(T& value) {
  const auto call = [](pb_istream_t* stream, const pb_field_t* /*unused*/, void** argument) {
    return Read(stream, *static_cast<T*>(*argument));
  };
  return {{.decode = call}, &value};
}

inline tailwatch_wire_Shape to_message(const Shape& shape) {
  // Binding every member stops a new one from being left out of the format.
  const auto& [channels, features, knots, reservoir, history] = shape;
  return {channels, 0, knots, reservoir, history, static_cast<std::uint32_t>(features)};
}

inline Shape from_message(const tailwatch_wire_Shape& message, std::uint8_t format) {
  return {message.channels,
          format == 1 ? format_1::features(message.feature_set) : FeatureSet{message.features}, message.knots,
          message.reservoir, message.history};
}

}  // namespace tailwatch::wire
