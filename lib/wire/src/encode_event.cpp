#include <algorithm>

#include "event_fields.hpp"
#include "tailwatch/wire/envelope.hpp"
#include "tailwatch/wire/events.hpp"

namespace tailwatch::wire {
namespace {

static_assert(tailwatch_wire_Event_size + envelope_size <= max_event_size);

/// NaN gives 0.
std::uint16_t hundredths(float value, float most) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is positive, and lround would link libm.
  return value > 0 ? static_cast<std::uint16_t>(std::min(value, most) * 100 + 0.5F) : 0;
}

/// The earliest that can hold it, so that an older receiver reads all that it can.
std::uint8_t version_of(const Event& event) {
  Symptom latest = Symptom::level;
  for (const Cause& cause : event.causes()) latest = std::max(latest, cause.symptom);
  if (latest > Symptom::wear) return 3;
  return latest > Symptom::stuck || event.kind > EventKind::stale ? 2 : 1;
}

template <class Message>
void write_common_fields(const Event& event, Message& message) {
  message.kind = static_cast<tailwatch_wire_EventKind>(event.kind);
  message.row = event.row;
  message.episode = event.episode;
  message.length = event.length;
  message.ending = static_cast<tailwatch_wire_Ending>(event.ending);
  message.label = static_cast<std::uint16_t>(event.label.id - Label::none);
  message.label_extreme = event.label.extreme != 0;
  message.causes_count = event.cause_count;
}

/// Leaves out the least important detail that is left, if there is one.
bool shorten(tailwatch_wire_ShortEvent& message) {
  if (message.causes_count <= 2 && message.has_observed) {
    message.has_observed = message.has_expected = false;
    return true;
  }
  if (message.causes_count <= 1) return false;
  --message.causes_count;
  return true;
}

}  // namespace

std::span<std::byte> encode_short_event(const Event& event, std::span<std::byte> buffer) {
  if (buffer.size() < trailer_size) return {};
  tailwatch_wire_ShortEvent message{};
  write_common_fields(event, message);
  message.version = version_of(event);
  message.rarity_hundredths = hundredths(event.rarity, 655);
  message.label_confidence_percent = static_cast<std::uint8_t>(hundredths(event.label.confidence, 1));
  std::ranges::transform(event.causes(), message.causes, [](const Cause& cause) {
    const auto symptom = static_cast<std::uint32_t>(cause.symptom);
    return std::uint32_t{cause.channel} | symptom % 8 << symptom_shift | symptom / 8 << high_symptom_shift |
           static_cast<std::uint32_t>(cause.direction + 1) << direction_shift |
           std::uint32_t{hundredths(cause.share, 1)} << share_shift;
  });
  message.has_observed = message.has_expected = event.cause_count != 0;
  message.observed = event.cause_slots[0].observed();
  message.expected = event.cause_slots[0].expected();
  do {
    pb_ostream_t output =
        output_to(buffer.first(std::min(buffer.size(), max_short_event_size) - trailer_size));
    if (pb_encode(&output, tailwatch_wire_ShortEvent_fields, &message))
      return append_trailer(buffer, output.bytes_written);
  } while (shorten(message));
  return {};
}

std::span<std::byte> encode_event(const Event& event, std::uint32_t model_id, std::span<std::byte> buffer) {
  if (buffer.size() < envelope_size) return {};
  tailwatch_wire_Event message{};
  write_common_fields(event, message);
  message.rarity = event.rarity;
  message.label_confidence = event.label.confidence;
  message.model_id = model_id;
  std::ranges::transform(event.causes(), message.causes, [](const Cause& cause) {
    return tailwatch_wire_Cause{static_cast<std::uint8_t>(cause.channel),
                                static_cast<tailwatch_wire_Symptom>(cause.symptom),
                                cause.direction,
                                cause.share,
                                cause.origin,
                                cause.observed_offset,
                                cause.expected_offset};
  });
  pb_ostream_t output = output_to(buffer.subspan(header_size, buffer.size() - envelope_size));
  if (!pb_encode(&output, tailwatch_wire_Event_fields, &message)) return {};
  const auto file = buffer.first(output.bytes_written + envelope_size);
  seal_envelope(file, FileKind::events, version_of(event));
  return file;
}

}  // namespace tailwatch::wire
