#include "fields.hpp"
#include "tailwatch/wire/crc.hpp"
#include "tailwatch/wire/open_model.hpp"

namespace tailwatch::wire {
namespace {

bool write_parts(pb_ostream_t* stream, const pb_field_t* field, const std::array<Bytes, part_count>& parts) {
  static_assert(header_size % 4 == 0);
  for (const Bytes& part : parts) {
    // Ahead of the table go the padding's tag and length, the padding, and the table's own tag and length.
    const std::size_t start = stream->bytes_written + 3 + varint_size(part.size());
    const std::array<pb_byte_t, 3> zeros{};
    const bool aligned = part.empty() || (pb_encode_tag(stream, PB_WT_STRING, padding_field) &&
                                          pb_encode_string(stream, zeros.data(), padded(start) - start));
    if (!aligned || !write_bytes(stream, field, part)) return false;
  }
  return true;
}

bool write_fact(pb_ostream_t* stream, const pb_field_t* field, const Fact& fact) {
  const tailwatch_wire_Fact message{writer<write_text>(fact.key), writer<write_text>(fact.value)};
  return pb_encode_tag_for_field(stream, field) &&
         pb_encode_submessage(stream, tailwatch_wire_Fact_fields, &message);
}

bool read_fact(pb_istream_t* stream, Fact& fact) {
  tailwatch_wire_Fact message{reader<read_text>(fact.key), reader<read_text>(fact.value)};
  return pb_decode(stream, tailwatch_wire_Fact_fields, &message);
}

/// From what was learnt alone, so that a model keeps its id, and its states, when only its options change.
std::uint32_t new_id(const ModelFile& model) {
  Crc32 crc;
  for (const std::string& name : model.channels) crc.add(std::as_bytes(std::span(name)));
  for (const Bytes& part : model.parts) crc.add(part);
  return std::max<std::uint32_t>(crc.value(), 1);
}

bool names_fit_tables(const ModelFile& model) {
  const std::size_t inputs = model.channels.size();
  return model.view()[Part::origins].size() == inputs * sizeof(float) &&
         (model.shape.channels == 0 || model.shape.channels == inputs);
}

}  // namespace

Bytes encode(const ModelFile& model) {
  const Bytes spectra(std::from_range, std::as_bytes(std::span(model.spectra)));
  const tailwatch_wire_Model message{.has_shape = true,
                                     .shape = to_message(model.shape),
                                     .false_alarm_rate = model.false_alarm_rate,
                                     .sample_period = model.sample_period,
                                     .parts = writer<write_parts>(model.parts),
                                     .channels = list_writer<write_text>(model.channels),
                                     .classes = list_writer<write_text>(model.classes),
                                     .target = writer<write_text>(model.target),
                                     .rows = model.rows,
                                     .facts = list_writer<write_fact>(model.facts),
                                     .id = model.id != 0 ? model.id : new_id(model),
                                     .spectra = writer<write_bytes<Bytes>>(spectra)};
  return encode_file(FileKind::model, tailwatch_wire_Model_fields, &message);
}

ModelFile decode_model(std::span<const std::byte> bytes, const std::string& name) {
  ModelFile model;
  tailwatch_wire_Model message{};
  message.channels = list_reader<read_text>(model.channels);
  message.classes = list_reader<read_text>(model.classes);
  message.target = reader<read_text>(model.target);
  Bytes spectra;
  message.spectra = reader<read_bytes<Bytes>>(spectra);
  message.facts = list_reader<read_fact>(model.facts);

  const Bytes aligned(bytes.begin(), bytes.end());
  Model view;
  pb_istream_t input = input_of(require_whole(open_model(aligned, view), bytes, FileKind::model, name));
  const bool decoded = pb_decode(&input, tailwatch_wire_Model_fields, &message);
  model.id = view.id;
  model.names_crc = view.names_crc;
  model.shape = view.shape;
  model.false_alarm_rate = view.false_alarm_rate;
  model.sample_period = view.sample_period;
  model.rows = message.rows;
  model.spectra.assign_range(TableReader(spectra).take<std::int16_t>(spectra.size() / 2));
  for (std::size_t i = 0; i < part_count; ++i)
    model.parts[i].assign(view.parts[i].begin(), view.parts[i].end());
  if (!decoded || !names_fit_tables(model)) throw DataError(name + " " + describe(Status::invalid));
  if (view.format != format_version && view.shape.channels != 0)
    model[Part::start] = migrate_start(view, name);
  return model;
}

ModelFile read_model(const std::filesystem::path& path) {
  return decode_model(read_file(path), path.string());
}

}  // namespace tailwatch::wire
