#pragma once

#include <chrono>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "gateway/messages.hpp"
#include "gateway/state_folder.hpp"
#include "gateway/tally.hpp"
#include "mqtt/connection.hpp"

namespace tailwatch::gateway {

/// The gateway's presence on the broker: connects again and again, subscribes, and says that it is online.
class Link {
 public:
  /// `lost` is called when a connection has ended, and says whether an event may have been the cause.
  Link(mqtt::Broker broker, const Messages& messages, const StateFolder& folder, Tally& tally,
       mqtt::Handlers handlers, std::function<bool()> lost);

  /// Replaces the subscriptions, now and on every later connection.
  void subscribe(std::vector<std::string> filters);

  // As mqtt::Connection's, but a lost connection is reported and made again.
  bool wait(std::chrono::milliseconds longest, int other_fd);
  bool receive(int most);
  void flush();

  /// Null unless connected.
  [[nodiscard]] mqtt::Connection* connection();
  /// On the steady clock.
  [[nodiscard]] double connected_since() const { return connected_since_; }

  /// Says that the gateway is offline. `gone` is true once the broker has that.
  void leave();
  [[nodiscard]] bool gone() const { return farewell_ == 0; }

 private:
  template <class Call>
  bool guarded(const Call& call);
  void connect();
  void send_subscriptions();
  void on_subscribed(const std::string& filter, std::string_view refusal);
  void remember(const std::vector<std::string>& filters);

  mqtt::Broker broker_;
  const Messages& messages_;
  const StateFolder& folder_;
  Tally& tally_;
  mqtt::Handlers handlers_;
  std::function<bool()> lost_;
  std::optional<mqtt::Connection> connection_;
  std::vector<std::string> filters_;
  std::vector<std::string> remembered_;  ///< All that the broker's session may hold.
  std::size_t unanswered_ = 0;           ///< Subscriptions.
  std::vector<std::string> refused_;     ///< Filters, on this connection.
  int farewell_ = -1;                    ///< The id of the message that says "offline".
  double connected_since_ = 0;
  double retry_at_ = 0;
  double backoff_ = 0;
  std::string last_failure_;
  std::minstd_rand jitter_{std::random_device()()};
};

}  // namespace tailwatch::gateway
