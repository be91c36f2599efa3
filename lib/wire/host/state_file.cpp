#include "fields.hpp"

namespace tailwatch::wire {
namespace {

bool write_interval(pb_ostream_t* stream, const pb_field_t* field, const std::int64_t& interval) {
  return pb_encode_tag_for_field(stream, field) && pb_encode_svarint(stream, interval);
}

bool read_interval(pb_istream_t* stream, std::int64_t& interval) {
  return pb_decode_svarint(stream, &interval);
}

}  // namespace

Bytes encode(const StateFile& state) {
  const ClockState& clock = state.clock;
  const tailwatch_wire_State message{.model_id = state.model_id,
                                     .has_shape = true,
                                     .shape = to_message(state.shape),
                                     .stamp = 0,
                                     .channels = list_writer<write_text>(state.channels),
                                     .stream = writer<write_text>(state.stream),
                                     .has_clock = true,
                                     .clock = {.has_last_time = clock.last_time.has_value(),
                                               .last_time = clock.last_time.value_or(0),
                                               .has_episode_time = clock.episode_time.has_value(),
                                               .episode_time = clock.episode_time.value_or(0),
                                               .intervals = list_writer<write_interval>(clock.intervals)},
                                     .notes = writer<write_text>(state.notes),
                                     .sections = writer<write_bytes<Bytes>>(state.sections)};
  return encode_file(FileKind::state, tailwatch_wire_State_fields, &message);
}

StateFile decode_state(std::span<const std::byte> bytes, const std::string& name) {
  Envelope envelope;
  require_whole(open_envelope(bytes, FileKind::state, envelope), bytes, FileKind::state, name);

  StateFile state;
  tailwatch_wire_State message{};
  message.channels = list_reader<read_text>(state.channels);
  message.stream = reader<read_text>(state.stream);
  message.clock.intervals = list_reader<read_interval>(state.clock.intervals);
  message.notes = reader<read_text>(state.notes);
  message.sections = reader<read_bytes<Bytes>>(state.sections);
  pb_istream_t input = input_of(envelope.body);
  if (!pb_decode(&input, tailwatch_wire_State_fields, &message) ||
      (!state.channels.empty() && state.channels.size() != message.shape.channels)) {
    throw DataError(name + " " + describe(Status::invalid));
  }
  state.model_id = message.model_id;
  state.shape = from_message(message.shape, envelope.version);
  if (envelope.version != format_version) state.sections = migrate_state(state, envelope.version, name);
  if (message.clock.has_last_time) state.clock.last_time = message.clock.last_time;
  if (message.clock.has_episode_time) state.clock.episode_time = message.clock.episode_time;
  return state;
}

StateFile read_state(const std::filesystem::path& path) {
  return decode_state(read_file(path), path.string());
}

}  // namespace tailwatch::wire
