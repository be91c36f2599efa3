#include <bit>
#include <limits>

#include "event_fields.hpp"
#include "tailwatch/wire/crc.hpp"
#include "tailwatch/wire/envelope.hpp"
#include "tailwatch/wire/events.hpp"

namespace tailwatch::wire {
namespace {

constexpr std::byte short_event_tag{0x08};

/// nanopb stores any number in a C enum, which C++ may not read as that enum.
template <class Stored>
std::uint32_t enum_number(const Stored& stored) {
  return std::bit_cast<std::make_unsigned_t<Stored>>(stored);
}

template <class Message>
bool read_common_fields(const Message& message, Event& event) {
  const std::uint32_t kind = enum_number(message.kind);
  const std::uint32_t ending = enum_number(message.ending);
  event.kind = static_cast<EventKind>(kind);
  event.row = message.row;
  event.episode = message.episode;
  event.length = message.length;
  event.ending = static_cast<Ending>(ending);
  event.label.id = static_cast<std::int16_t>(message.label + Label::none);
  event.label.extreme = message.label_extreme ? 1 : 0;
  event.cause_count = static_cast<std::uint16_t>(message.causes_count);
  return kind > 0 && kind <= _tailwatch_wire_EventKind_MAX && ending <= _tailwatch_wire_Ending_MAX &&
         message.label + Label::none <= std::numeric_limits<std::int16_t>::max();
}

bool read_cause(std::uint32_t channel, std::uint32_t symptom, int direction, float share, Cause& cause) {
  cause = {static_cast<std::uint16_t>(channel), static_cast<Symptom>(symptom),
           static_cast<std::int8_t>(direction), share};
  return symptom <= _tailwatch_wire_Symptom_MAX && direction >= -1 && direction <= 1;
}

Status decode_short(std::span<const std::byte> bytes, Event& event) {
  if (bytes.size() < 2 + trailer_size) return Status::cut_short;
  if (crc32(bytes) != crc_residue) return Status::damaged;
  if (std::to_integer<unsigned>(bytes[1]) > event_version) return Status::newer_version;
  tailwatch_wire_ShortEvent message{};
  pb_istream_t input = input_of(bytes);
  if (!pb_decode(&input, tailwatch_wire_ShortEvent_fields, &message)) return Status::invalid;

  bool valid = read_common_fields(message, event);
  event.rarity = static_cast<float>(message.rarity_hundredths) / 100;
  event.label.confidence = static_cast<float>(message.label_confidence_percent) / 100;
  constexpr float not_sent = std::numeric_limits<float>::quiet_NaN();
  for (std::size_t i = 0; i < message.causes_count; ++i) {
    const std::uint32_t bits = message.causes[i];
    Cause& cause = event.cause_slots[i];
    const std::uint32_t symptom = (bits >> symptom_shift & 7) + 8 * (bits >> high_symptom_shift & 1);
    valid &= read_cause(bits & 0xFF, symptom, static_cast<int>(bits >> direction_shift & 3) - 1,
                        static_cast<float>(bits >> share_shift & 0x7F) / 100, cause);
    cause.observed_offset = i == 0 && message.has_observed ? message.observed : not_sent;
    cause.expected_offset = i == 0 && message.has_expected ? message.expected : not_sent;
  }
  return valid ? Status::ok : Status::invalid;
}

Status decode_full(std::span<const std::byte> bytes, ReceivedEvent& received) {
  Envelope envelope;
  if (const Status status = open_envelope(bytes, FileKind::events, envelope); status != Status::ok)
    return status;
  if (bytes.size() != envelope.body.size() + envelope_size) return Status::damaged;
  tailwatch_wire_Event message{};
  pb_istream_t input = input_of(envelope.body);
  if (!pb_decode(&input, tailwatch_wire_Event_fields, &message)) return Status::invalid;

  Event& event = received.event;
  bool valid = read_common_fields(message, event);
  event.rarity = message.rarity;
  event.label.confidence = message.label_confidence;
  received.model_id = message.model_id;
  for (std::size_t i = 0; i < message.causes_count; ++i) {
    const tailwatch_wire_Cause& stored = message.causes[i];
    Cause& cause = event.cause_slots[i];
    valid &= read_cause(stored.channel, enum_number(stored.symptom), stored.direction, stored.share, cause);
    cause.origin = stored.origin;
    cause.observed_offset = stored.observed_offset;
    cause.expected_offset = stored.expected_offset;
  }
  return valid ? Status::ok : Status::invalid;
}

}  // namespace

bool looks_like_event(std::span<const std::byte> bytes) {
  Header header;
  return !bytes.empty() && (bytes[0] == short_event_tag ||
                            (read_header(bytes, header) == Status::ok && header.kind == FileKind::events));
}

Status decode_event(std::span<const std::byte> bytes, ReceivedEvent& received) {
  ReceivedEvent read;
  const bool is_short = !bytes.empty() && bytes[0] == short_event_tag;
  const Status status = is_short ? decode_short(bytes, read.event) : decode_full(bytes, read);
  if (status == Status::ok) received = read;
  return status;
}

}  // namespace tailwatch::wire
