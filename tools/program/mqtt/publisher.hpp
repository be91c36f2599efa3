#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "mqtt/connection.hpp"

namespace tailwatch::mqtt {

/// Publishes at QoS 1 for a command that has nothing else to do. Calls block, and throw ConnectionError if
/// the broker goes away or refuses a message.
class Publisher {
 public:
  /// Throws UsageError for bad options.
  explicit Publisher(const Options& options);

  void publish(const std::string& topic, std::string_view payload);
  /// Keeps the connection alive until then, or until the program is asked to stop.
  void sleep_until(std::chrono::steady_clock::time_point then);
  /// Waits until the broker has every message, and disconnects.
  void finish();

 private:
  void step(std::chrono::milliseconds longest);

  int unanswered_ = 0;
  Connection connection_;
};

}  // namespace tailwatch::mqtt
