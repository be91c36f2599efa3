#include "tailwatch/wire/open_model.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "messages.hpp"
#include "tailwatch/wire/crc.hpp"
#include "tailwatch/wire/envelope.hpp"

namespace tailwatch::wire {
namespace {

struct Parts {
  Table body;
  Model& model;
  std::size_t count = 0;
  Status status = Status::ok;
};

bool read_part(pb_istream_t* field, Parts& parts) {
  const Table table = take_field(field);
  const std::size_t index = parts.count++;
  if (table.empty()) return true;
  // nanopb hands over a field of another wire type too, in a buffer of its own.
  if (std::less<>()(table.data(), parts.body.data()) || std::less<>()(&parts.body.back(), table.data()))
    return false;
  if (index >= part_count) {
    parts.status = Status::newer_version;
  } else if (TableReader(table).failed()) {
    parts.status = Status::misaligned;
  } else {
    parts.model.parts[index] = table;
  }
  return true;
}

bool read_name(pb_istream_t* field, Crc32& names) {
  constexpr std::array separator{std::byte{0}};
  names.add(take_field(field)).add(separator);
  return true;
}

Status read_body(const Envelope& envelope, Model& model) {
  Parts parts{envelope.body, model};
  Crc32 names;
  tailwatch_wire_Model message{};
  message.parts = field_reader<read_part>(parts);
  message.channels = field_reader<read_name>(names);
  pb_istream_t input = input_of(envelope.body);
  if (!pb_decode(&input, tailwatch_wire_Model_fields, &message)) return Status::invalid;

  model.format = envelope.version;
  model.id = std::max<std::uint32_t>(envelope.version == 1 ? envelope.crc : message.id, 1);
  model.shape = from_message(message.shape, envelope.version);
  model.false_alarm_rate = message.false_alarm_rate;
  model.sample_period = message.sample_period;
  model.names_crc = names.value();
  const bool in_range = model.false_alarm_rate >= 0 && model.false_alarm_rate < 1 &&
                        model.sample_period >= 0 && model.sample_period <= std::numeric_limits<float>::max();
  return in_range ? parts.status : Status::invalid;
}

}  // namespace

// Inlined, its locals would stay on the stack under whatever the caller does next.
[[gnu::noinline]] Status open_model(std::span<const std::byte> file, Model& model) {
  Envelope envelope;
  if (const Status status = open_envelope(file, FileKind::model, envelope); status != Status::ok)
    return status;
  Model found;
  const Status status = read_body(envelope, found);
  if (status == Status::ok) model = found;
  return status;
}

}  // namespace tailwatch::wire
