#include "gateway/announcer.hpp"

#include <fmt/format.h>

#include <utility>

namespace tailwatch::gateway {
namespace {

// Mosquitto takes 20 unanswered messages from a client.
constexpr std::size_t statuses_in_flight = 12;

}  // namespace

Announcer::Announcer(Streams& streams, const Messages& messages, Tally& tally)
    : streams_(streams), messages_(messages), tally_(tally) {}

void Announcer::on_connect() {
  in_flight_.clear();
  to_repeat_.clear();
  for (auto& [name, stream] : streams_.all()) {
    stream.introduced = false;
    if (!stream.status_queued) to_repeat_.push_back(name);
  }
}

void Announcer::send(mqtt::Connection& connection) {
  while (in_flight_.size() < statuses_in_flight) {
    if (!streams_.changed.empty()) {
      if (Stream* stream = streams_.find(streams_.changed.front())) stream->status_queued = false;
      announce(streams_.changed.front(), connection);
      streams_.changed.pop_front();
    } else if (!to_repeat_.empty()) {
      announce(to_repeat_.back(), connection);
      to_repeat_.pop_back();
    } else {
      return;
    }
  }
}

void Announcer::announce(const std::string& name, mqtt::Connection& connection) {
  Stream* stream = streams_.find(name);
  if (stream == nullptr) return;
  auto retained =
      std::exchange(stream->introduced, true) ? std::vector<Outgoing>() : messages_.introductions(name);
  retained.push_back(stream->status());
  for (const Outgoing& message : retained) {
    if (const int id = connection.publish(message.topic, message.payload, true); id != 0) {
      in_flight_.insert(id);
    } else {
      tally_.fault(Fault::publish, fmt::format("the broker takes no retained message on {}", message.topic));
    }
  }
}

void Announcer::on_published(int id, std::string_view refusal) {
  if (in_flight_.erase(id) != 0 && !refusal.empty()) {
    tally_.fault(Fault::publish, fmt::format("the broker refused a stream's status: {}", refusal));
  }
}

}  // namespace tailwatch::gateway
