#include "fields.hpp"

namespace tailwatch::wire {
namespace {

bool read_interval(pb_istream_t* stream, std::int64_t& interval) {
  return pb_decode_svarint(stream, &interval);
}

/// Nothing, if it is not one that a clock could have.
ClockState::Spacing spacing_of(const tailwatch_wire_Clock& clock) {
  constexpr std::int32_t most = 1 << 30;
  const auto sound = [](double seconds) { return seconds >= 0 && seconds < 1e12; };
  if (!sound(clock.period) || !sound(clock.mean) || !sound(clock.longest) || clock.count > most ||
      clock.repeats > most || clock.run < -most || clock.run > most) {
    return {};
  }
  return {clock.period, clock.mean, clock.longest, clock.count, clock.repeats, clock.run};
}

}  // namespace

Bytes encode(const StateFile& state) {
  const ClockState& clock = state.clock;
  const ClockState::Spacing& spacing = clock.spacing;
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
                                               .intervals = {},
                                               .period = spacing.period,
                                               .mean = spacing.mean,
                                               .longest = spacing.longest,
                                               .count = spacing.count,
                                               .repeats = spacing.repeats,
                                               .run = spacing.run},
                                     .notes = writer<write_text>(state.notes),
                                     .sections = writer<write_bytes<Bytes>>(state.sections),
                                     .waveform = writer<write_bytes<Bytes>>(state.waveform),
                                     .raw_rows = state.raw_rows};
  return encode_file(FileKind::state, tailwatch_wire_State_fields, &message);
}

StateFile decode_state(std::span<const std::byte> bytes, const std::string& name) {
  Envelope envelope;
  require_whole(open_envelope(bytes, FileKind::state, envelope), bytes, FileKind::state, name);

  StateFile state;
  tailwatch_wire_State message{};
  message.channels = list_reader<read_text>(state.channels);
  message.stream = reader<read_text>(state.stream);
  std::vector<std::int64_t> intervals;
  message.clock.intervals = list_reader<read_interval>(intervals);
  message.notes = reader<read_text>(state.notes);
  message.sections = reader<read_bytes<Bytes>>(state.sections);
  message.waveform = reader<read_bytes<Bytes>>(state.waveform);
  pb_istream_t input = input_of(envelope.body);
  if (!pb_decode(&input, tailwatch_wire_State_fields, &message) ||
      (!state.channels.empty() && state.channels.size() != message.shape.channels)) {
    throw DataError(name + " " + describe(Status::invalid));
  }
  state.model_id = message.model_id;
  state.raw_rows = message.raw_rows;
  state.shape = from_message(message.shape, envelope.version);
  if (envelope.version != format_version) state.sections = migrate_state(state, envelope.version, name);
  state.clock.spacing = intervals.empty() ? spacing_of(message.clock) : migrate_spacing(std::move(intervals));
  if (message.clock.has_last_time) state.clock.last_time = message.clock.last_time;
  if (message.clock.has_episode_time) state.clock.episode_time = message.clock.episode_time;
  return state;
}

StateFile read_state(const std::filesystem::path& path) {
  return decode_state(read_file(path), path.string());
}

}  // namespace tailwatch::wire
