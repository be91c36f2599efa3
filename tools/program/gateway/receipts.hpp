#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "mqtt/connection.hpp"

namespace tailwatch::gateway {

/// Recognises a QoS 1 message that was used, but that the broker sends again because the acknowledgement was
/// lost. Such messages keep their ids, and come first on a resumed session.
///
/// A busy Mosquitto can fall any number of acknowledgements behind, whatever window the client asked for. So
/// a receipt is kept until the broker has answered a request that was sent after its acknowledgement.
class Receipts {
 public:
  void on_connect(bool session_resumed);
  [[nodiscard]] bool is_repeat(const mqtt::Message& message) const;
  void note_used(const mqtt::Message& message);

  /// True if such a request should be sent now.
  bool should_ask();
  /// Drops the receipts that the answer covers, and returns how many are left.
  std::size_t on_answer();
  void keep_last(std::size_t count);

  [[nodiscard]] std::string save() const;
  void restore(std::string_view saved);

 private:
  std::deque<std::uint64_t> recent_;
  std::vector<std::uint64_t> expected_;  ///< Sorted; empty once a new message has come.
  bool asking_ = false;
  std::size_t since_asking_ = 0;
};

}  // namespace tailwatch::gateway
