#include "gateway/relay.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tailwatch/wire/events.hpp"

namespace tailwatch::gateway {

bool is_firmware_event(std::string_view payload) {
  // Looking at a header costs a checksum, and no event starts as text does.
  if (!payload.empty() && payload[0] >= ' ' && payload[0] <= '~') return false;
  return wire::looks_like_event(std::as_bytes(std::span(payload)));
}

void relay_event(std::string_view topic, std::string_view payload, std::int64_t arrival, const Rule& rule,
                 Surroundings& around) {
  wire::ReceivedEvent received;
  if (const Status status = wire::decode_event(std::as_bytes(std::span(payload)), received);
      status != Status::ok) {
    around.tally.refuse(Refusal::unreadable, topic, fmt::format("the event {}", describe(status)));
    return;
  }
  detector::NamedEvent named;
  named.event = received.event;
  named.channels = rule.channels;
  named.stream = topic;
  named.time = {arrival, 0, Time::Kind::zoned};
  named.sample_period = rule.settings.sample_period;
  // Another model's names would blame the wrong sensors.
  if (rule.model && (received.model_id == 0 || received.model_id == rule.model->id)) {
    named.channels = rule.model->channels;
    named.classes = rule.model->classes;
    if (named.sample_period == 0) named.sample_period = rule.model->sample_period;
  }
  // The id leaves out the time of arrival, so that an event that the device sends twice has one id.
  const nlohmann::ordered_json json = detector::to_json(named);
  Outgoing event = around.messages.event(topic, topic, json, stable_hash(payload));
  const std::uint64_t key = event.key;
  around.emit(std::move(event));
  if (around.show) around.show(named);

  const EventKind kind = received.event.kind;
  if (kind > EventKind::ready) return;
  std::vector<Outgoing> retained = around.messages.introductions(topic);
  retained.push_back(kind == EventKind::open
                         ? around.messages.status(topic, Condition::alarm, detector::json_line(json))
                         : around.messages.status(topic, Condition::normal, ""));
  for (Outgoing& message : retained) {
    message.key = key;
    around.emit(std::move(message));
  }
}

}  // namespace tailwatch::gateway
