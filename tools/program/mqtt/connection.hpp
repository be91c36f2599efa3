#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "mqtt/options.hpp"

namespace tailwatch::mqtt {

/// The connection is lost or could not be made. The message names the cause.
class ConnectionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Message {
  const char* topic = "";
  std::string_view payload;
  std::uint16_t id = 0;  ///< 0 at QoS 0. A message that the broker sends again has the same id.
  bool retained = false;
};

struct Session {
  std::string client_id;  ///< If set, the broker keeps subscriptions and messages while the client is away.
  std::string will_topic;
  std::string will;  ///< Retained, if the broker allows.
};

struct Handlers {
  std::function<void(bool session_resumed)> connected = [](bool) {};
  std::function<void(const Message&)> message = [](const Message&) {};
  /// The broker answered `publish`; `refusal` is empty if it took the message.
  std::function<void(int id, std::string_view refusal)> published = [](int, std::string_view) {};
  std::function<void(const std::string& filter, std::string_view refusal)> subscribed = [](const auto&,
                                                                                           auto) {};
  /// The broker answered `echo`, and so has read all that was sent before it.
  std::function<void()> echoed = [] {};
};

/// One connection to a broker, driven by its owner's thread. Calls throw ConnectionError once it is lost.
///
/// Nothing is written to the socket before `flush`, and that includes the acknowledgements of received
/// messages. An owner that stores messages between `receive` and `flush` therefore loses none.
class Connection {
 public:
  /// Begins to connect, without waiting.
  Connection(const Broker& broker, const Session& session, Handlers handlers);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  [[nodiscard]] bool connected() const { return connected_; }
  [[nodiscard]] bool version5() const { return version5_; }
  /// 1, unless the broker has only 0.
  [[nodiscard]] int qos() const { return qos_; }
  /// Sleeps until there is work, a signal, or input on `other_fd`; true in that last case.
  bool wait(std::chrono::milliseconds longest, int other_fd = -1);
  /// Calls the handlers for about `most` packets at most. True if no more were waiting.
  bool receive(int most);
  void flush();
  [[nodiscard]] bool flushed() const;

  /// At `qos`. Returns the id that `published` will give, or 0 if the broker takes no such message.
  int publish(const std::string& topic, std::string_view payload, bool retain = false);
  /// At QoS 1. An MQTT 5 broker is asked to leave out the client's own messages.
  void subscribe(const std::string& filter, bool want_retained = false);
  void unsubscribe(const std::string& filter);
  /// A request with no effect: it unsubscribes from a filter that the client does not use.
  void echo(const std::string& unused_filter);
  /// Ends the connection; the broker discards the will.
  void close();

 private:
  struct Handle;
  struct Callbacks;

  void dial();
  bool dialled();
  bool ask_for_less();
  [[nodiscard]] std::string_view advice(std::string_view cause) const;
  void check(int result);
  [[noreturn]] void fail(std::string_view cause);

  Broker broker_;
  Session session_;
  Handlers handlers_;
  bool version5_;
  int qos_ = 1;
  bool retain_will_ = true;
  bool connected_ = false;
  bool hung_up_ = false;
  int refusal_ = 0;  ///< The broker's reason code.
  int packets_ = 0;
  int echo_id_ = 0;
  std::chrono::steady_clock::time_point deadline_;
  std::shared_ptr<Handle> handle_;
  std::future<std::string> dialling_;  ///< Gives the cause of a failure. Until then, it owns the handle.
  std::map<int, std::string> subscribing_;
  std::exception_ptr thrown_;  ///< By a handler; it must not unwind through the C library.
};

}  // namespace tailwatch::mqtt
