#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "gateway/streams.hpp"
#include "mqtt/connection.hpp"

namespace tailwatch::gateway {

/// Keeps each stream's retained status, and its description for Home Assistant, up to date on the broker.
/// They need no queue on disk: all are sent again on each connection, as the broker may have lost them.
class Announcer {
 public:
  Announcer(Streams& streams, const Messages& messages, Tally& tally);

  void on_connect();
  /// Publishes a few, changes first, and leaves room in the broker's window for events.
  void send(mqtt::Connection& connection);
  void on_published(int id, std::string_view refusal);
  [[nodiscard]] bool busy() const { return !in_flight_.empty() || !streams_.changed.empty(); }

 private:
  void announce(const std::string& name, mqtt::Connection& connection);

  Streams& streams_;
  const Messages& messages_;
  Tally& tally_;
  std::vector<std::string> to_repeat_;
  std::unordered_set<int> in_flight_;
};

}  // namespace tailwatch::gateway
