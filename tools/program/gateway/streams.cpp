#include "gateway/streams.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/console.hpp"
#include "gateway/housekeeping.hpp"
#include "gateway/place.hpp"
#include "gateway/relay.hpp"
#include "mqtt/topic.hpp"
#include "table/text.hpp"

namespace tailwatch::gateway {
namespace {

/// Housekeeping is watched only if a filter spells it out, as tele/+/STATE does.
bool is_unwanted(const Record& record, const Rule& rule) {
  const auto asks = [&](const std::string& filter) {
    return is_housekeeping_topic(filter) && mqtt::matches(filter, record.topic.data());
  };
  return is_state_word(record.payload) ||
         (is_housekeeping_topic(record.topic) && std::ranges::none_of(rule.filters, asks));
}

std::string why_no_channels(const Reading& reading, const Rule& rule) {
  if (rule.model) return "it has none of the model's channels";
  if (!rule.channels.empty()) return "it has no number in the fields of --channels";
  const auto left_out = std::ranges::find(reading.fields, true, &Field::incidental);
  if (left_out == reading.fields.end()) return "it has no number to watch";
  return fmt::format("it has no measurement; {} is watched only if --channels names it", left_out->name);
}

}  // namespace

Streams::Streams(const Config& config, Surroundings& around)
    : config_(config), around_(around), rules_(config.rules) {}

Stream* Streams::find(std::string_view name) {
  const auto found = streams_.find(name);
  return found == streams_.end() ? nullptr : &found->second;
}

bool Streams::apply(const Record& record) {
  position_ = std::max(position_, record.number);
  if (record.kind == Record::Kind::message) return apply_message(record);
  Stream* stream = find(record.topic);
  if (stream == nullptr || stream->notes().position >= record.number) return false;
  stream->notes().position = record.number;
  if (record.kind == Record::Kind::acknowledged) {
    stream->acknowledge();
  } else if (stream->is_joining()) {
    stream->finish_sample();
  }
  stream->unsaved = true;
  touch(*stream);
  return true;
}

bool Streams::apply_message(const Record& record) {
  Tally& tally = around_.tally;
  if (const auto name = around_.messages.commanded_stream(record.topic); !name.empty())
    return apply_command(name, record);
  if (around_.messages.is_output(record.topic, record.payload)) {
    tally.skip(Skip::own_output);
    return false;
  }
  const Rule* rule = rules_.find(record.topic);
  const bool from_firmware = is_firmware_event(record.payload);
  // Where the topic alone names the stream, another shard's message need not be parsed.
  const bool one_stream = from_firmware || (rule != nullptr && rule->field_names.stream_by.empty() &&
                                            PayloadParser::is_json(record.payload));
  if (rule == nullptr ||
      (one_stream && !config_.shard.owns(place_of(record.topic, rule->levels, false).stream))) {
    tally.skip(Skip::not_ours);
    return false;
  }
  if (!from_firmware && is_unwanted(record, *rule)) {
    tally.skip(Skip::housekeeping);
    return false;
  }
  if (record.payload.size() > config_.max_payload) {
    tally.refuse(
        Refusal::payload_size, record.topic,
        fmt::format("{} bytes are more than --max-payload, {}", record.payload.size(), config_.max_payload));
    return false;
  }
  if (from_firmware) {
    if (is_stream_topic(record.topic)) {
      relay_event(record.topic, record.payload, record.stamp, *rule, around_);
    } else {
      tally.refuse(Refusal::topic, record.topic, stream_topic_limits);
    }
    return true;
  }

  const auto take = [&](const Reading& reading) {
    try {
      apply_reading(reading, record, *rule);
    } catch (const DataError& error) {
      around_.tally.refuse(Refusal::unreadable, record.topic, error.what());
    }
  };
  const std::string problem = parser_.parse(record.payload, rule->field_names, std::cref(take));
  if (!problem.empty()) tally.refuse(Refusal::unreadable, record.topic, problem);

  // Only now, since one message can hold many readings of a stream.
  const bool used = !in_message_.empty();
  for (Stream* stream : in_message_) stream->notes().position = record.number;
  in_message_.clear();
  return used;
}

void Streams::apply_reading(const Reading& reading, const Record& record, const Rule& rule) {
  const bool single_number = reading.fields.size() == 1 && reading.fields[0].name.empty();
  const Place place = place_of(record.topic, rule.levels, single_number);
  const std::string_view name =
      reading.series.empty()
          ? place.stream
          : with_series_.assign(place.stream).append("/").append(mqtt::escape_level(reading.series));

  Stream* stream = find(name);
  if (stream == nullptr) {
    if (!config_.shard.owns(name)) return around_.tally.skip(Skip::not_ours);
    StreamNotes notes;
    notes.first_topic = record.topic;
    notes.event_topic = place.stream;
    stream = create(name, std::move(notes), rule);
    if (stream == nullptr) return;
  }
  if (stream->notes().position >= record.number) return;

  const bool partial = single_number || !place.part.empty();
  const Reading named = partial ? named_after(place.part, reading) : reading;
  try {
    stream->take(named, partial, record.stamp);
  } catch (const DataError&) {
    if (!stream->started()) streams_.erase(std::string(name));
    throw;
  }
  if (!stream->started()) {
    around_.tally.refuse(Refusal::no_channels, record.topic, why_no_channels(named, rule));
    streams_.erase(std::string(name));
    return;
  }
  in_message_.push_back(stream);
  stream->unsaved = true;
  touch(*stream);
}

Reading Streams::named_after(std::string_view part, const Reading& reading) {
  part_fields_.assign(reading.fields.begin(), reading.fields.end());
  if (part_fields_.size() == 1 && part_fields_[0].name.empty()) {
    part_fields_[0].name = part.empty() ? "value" : part;
    part_fields_[0].incidental = parser_.is_incidental(part);
  } else {
    std::size_t size = 0;
    for (const Field& field : part_fields_) size += part.size() + 1 + field.name.size();
    part_names_.resize(size);
    char* next = part_names_.data();
    for (Field& field : part_fields_) {
      const char* const start = next;
      next = std::ranges::copy(part, next).out;
      *next++ = '.';
      next = std::ranges::copy(field.name, next).out;
      field.name = {start, next};
    }
  }
  return {part_fields_, reading.time, ""};
}

Stream* Streams::create(std::string_view name, StreamNotes&& notes, const Rule& rule) {
  if (!is_stream_topic(name) || !is_stream_topic(notes.first_topic)) {
    around_.tally.refuse(Refusal::topic, name, stream_topic_limits);
  } else if (streams_.size() >= config_.max_streams) {
    around_.tally.refuse(
        Refusal::streams, name,
        fmt::format("there are {} streams, as many as --max-streams allows", streams_.size()));
  } else if (around_.channels_left <= 0) {
    around_.tally.refuse(Refusal::streams, name,
                         "the streams together have as many channels as --max-channels allows");
  } else {
    return &streams_.try_emplace(std::string(name), std::string(name), std::move(notes), rule, around_)
                .first->second;
  }
  return nullptr;
}

void Streams::touch(Stream& stream) {
  if (stream.is_joining() && !std::exchange(stream.in_joining_list, true)) joining_.push_back(&stream);
  const std::pair status(stream.condition(), stream.notes().episodes);
  const bool health_moved = stream.note_health();
  if ((std::exchange(stream.announced, status) != status || health_moved) &&
      !std::exchange(stream.status_queued, true))
    changed.push_back(stream.name());
}

bool Streams::apply_command(std::string_view name, const Record& record) {
  const auto refuse = [&](std::string_view why) {
    around_.tally.refuse(Refusal::command, record.topic, why);
    return false;
  };
  if (!config_.commands) return refuse("commands are off; --commands turns them on");
  if (!config_.shard.owns(name)) return false;
  Stream* stream = find(name);
  if (stream == nullptr) return refuse("this gateway has no such stream");
  if (stream->notes().position >= record.number) return false;

  const std::string_view command = table::trim(record.payload);
  if (command != "acknowledge" && command != "relearn" && command != "forget") {
    return refuse("the commands are acknowledge, relearn and forget");
  }
  cli::tell(printable(fmt::format("{}: {}", name, command)));
  stream->notes().position = record.number;
  stream->unsaved = true;
  if (command == "acknowledge") {
    stream->acknowledge();
  } else {
    stream->start_over();
  }
  touch(*stream);
  if (command == "forget") forget(*stream);
  return true;
}

void Streams::forget(Stream& stream) {
  std::vector<Outgoing> retained = around_.messages.introductions(stream.name());
  retained.push_back(stream.status());
  // An empty retained message removes the one that the broker holds.
  for (Outgoing& message : retained) {
    around_.emit({std::move(message.topic), "", true, stable_hash(stream.name()) + stream.notes().position});
  }
  forgotten.push_back(stream.name());
  remove(stream);
}

void Streams::remove(Stream& stream) {
  if (stream.in_joining_list) std::erase(joining_, &stream);
  streams_.erase(streams_.find(stream.name()));
}

void Streams::finish_overdue(double now, Journal& journal) {
  std::erase_if(joining_, [&](Stream* stream) {
    if (stream->is_joining() && now >= stream->join_deadline()) {
      const Record timeout{.kind = Record::Kind::timeout, .number = next_position(), .topic = stream->name()};
      apply(timeout);
      journal.add(timeout);
    }
    stream->in_joining_list = stream->is_joining();
    return !stream->in_joining_list;
  });
}

std::string Streams::acknowledge(const std::string& name, Journal& journal) {
  const Stream* const stream = find(name);
  if (stream == nullptr) return printable(fmt::format("the gateway has no stream '{}'", name));
  if (!stream->in_alarm()) return printable(fmt::format("{} is not in alarm", name));
  cli::tell(printable(fmt::format("{}: acknowledge", name)));
  const Record record{.kind = Record::Kind::acknowledged, .number = next_position(), .topic = name};
  apply(record);
  journal.add(record);
  journal.commit();
  return "";
}

void Streams::check_silence(double now, double listening_since) {
  for (auto& [name, stream] : streams_) {
    if (stream.check_silence(now, listening_since)) touch(stream);
  }
}

void Streams::adopt(const wire::StateFile& state, const std::string& file_name) {
  if (std::ranges::count(forgotten, state.stream) != 0) return;
  StreamNotes notes = StreamNotes::decode(state.notes, state.stream);
  // Even for a stream that is not taken on now: positions must pass it before it can be.
  position_ = std::max(position_, notes.position);
  const Rule* rule = rules_.find(notes.first_topic);
  if (rule == nullptr || !config_.shard.owns(state.stream)) return;
  if (Stream* known = find(state.stream)) {
    // It was heard here before its file came from another gateway.
    if (known->notes().rows >= notes.rows) return;
    known->start_over();
    remove(*known);
  }
  Stream* stream = create(state.stream, std::move(notes), *rule);
  if (stream == nullptr) return;
  try {
    stream->resume(state, file_name);
  } catch (const DataError&) {
    streams_.erase(state.stream);
    throw;
  }
  touch(*stream);
}

void Streams::follow_rules() {
  for (auto next = streams_.begin(); next != streams_.end();) {
    Stream& stream = (next++)->second;
    const Rule* rule = rules_.find(stream.notes().first_topic);
    if (rule == nullptr) {
      remove(stream);
      continue;
    }
    try {
      stream.follow(*rule);
    } catch (const DataError& error) {
      around_.tally.fault(Fault::reload, fmt::format("{}: {}", stream.name(), error.what()));
    }
    touch(stream);
  }
}

bool Streams::covered_by(const Rulebook& rules) {
  return std::ranges::all_of(
      streams_, [&](auto& entry) { return rules.find(entry.second.notes().first_topic) != nullptr; });
}

void Streams::replace_rules(Rulebook rules) {
  rules_ = std::move(rules);
  follow_rules();
}

bool Streams::refresh_models() {
  const bool changed_model = rules_.refresh(around_.tally);
  if (changed_model) follow_rules();
  return changed_model;
}

}  // namespace tailwatch::gateway
