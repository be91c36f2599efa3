#include "gateway/stream_notes.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "mqtt/topic.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::gateway {
namespace {

/// Calls `visit(key, member)` for the members that are stored as they are.
template <class Notes, class Visit>
void each_plain_note(Notes& notes, const Visit& visit) {
  visit("position", notes.position);
  visit("last_arrival", notes.rhythm.last_arrival);
  visit("longest_wait", notes.rhythm.longest_wait);
  visit("since_sample", notes.rhythm.since_sample);
  visit("mean_interval", notes.rhythm.mean_interval);
  visit("samples", notes.rhythm.samples);
  visit("period", notes.rhythm.period);
  visit("silent", notes.silent);
  visit("time", notes.time.nanoseconds);
  visit("time_offset", notes.time.offset_minutes);
  visit("time_kind", notes.time.kind);
  visit("own_time", notes.own_time);
  visit("rows", notes.rows);
  visit("episodes", notes.episodes);
  visit("rows_before", notes.rows_before);
  visit("episodes_before", notes.episodes_before);
  visit("open_event", notes.open_event);
  visit("first_topic", notes.first_topic);
  visit("event_topic", notes.event_topic);
}

bool is_shallow(int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
  if (depth > 8) throw DataError("its notes are nested too deeply");
  return true;
}

}  // namespace

std::string StreamNotes::encode() const {
  nlohmann::json json;
  each_plain_note(*this, [&](const char* key, const auto& member) { json[key] = member; });
  json["sample"] = sample;  // NaN becomes null.
  return json.dump();
}

StreamNotes StreamNotes::decode(const std::string& text, const std::string& stream) {
  StreamNotes notes;
  notes.first_topic = notes.event_topic = stream;
  try {
    const auto json = text.empty() ? nlohmann::json::object() : nlohmann::json::parse(text, is_shallow);
    each_plain_note(notes, [&](const char* key, auto& member) { member = json.value(key, member); });
    for (const auto& value : json.value("sample", nlohmann::json::array())) {
      notes.sample.push_back(value.is_null() ? std::nan("") : value.get<double>());
    }
    if (!notes.open_event.empty() && !nlohmann::json::parse(notes.open_event, is_shallow).is_object()) {
      throw DataError("its notes hold no event");
    }
  } catch (const nlohmann::json::exception& error) {
    throw DataError(std::string("its notes cannot be read: ") + error.what());
  }
  if (!is_stream_topic(stream) || !is_stream_topic(notes.event_topic)) {
    throw DataError("its stream is not named as a topic is");
  }
  if (notes.position > INT64_MAX || notes.time.kind > Time::Kind::zoned) {
    throw DataError("its notes are out of range");
  }
  return notes;
}

bool is_stream_topic(std::string_view topic) {
  // Brokers hang up on a client that publishes too many levels, and the event would then block the queue.
  return topic.size() <= 1024 && std::ranges::count(topic, '/') < 64 && mqtt::is_topic(topic);
}

}  // namespace tailwatch::gateway
