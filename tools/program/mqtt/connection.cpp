#include "mqtt/connection.hpp"

#include <fmt/format.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <thread>
#include <utility>

namespace tailwatch::mqtt {
namespace {

using namespace std::chrono_literals;

constexpr int keepalive_seconds = 30;
// Unacknowledged messages that an MQTT 5 broker may send. Mosquitto drops packets once 1,000 wait for a
// socket.
constexpr int receive_window = 512;
constexpr auto connect_timeout = 15s;
constexpr std::uint32_t session_seconds = 7 * 86400;
// libmosquitto holds a whole packet in memory before its owner can refuse it.
constexpr std::uint32_t largest_packet = 16U << 20;

std::string describe_result(int result) {
  if (result == MOSQ_ERR_ERRNO) return std::strerror(errno);
  if (result == MOSQ_ERR_EAI) return "the host name was not found";
  std::string text = mosquitto_strerror(result);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string_view refusal_in(int code) { return code < 0x80 ? "" : mosquitto_reason_string(code); }

}  // namespace

struct Connection::Handle {
  mosquitto* client = nullptr;
  Connection* owner = nullptr;
  std::string first_error;  ///< From the library's log, which alone says why TLS failed.

  ~Handle() { mosquitto_destroy(client); }
};

struct Connection::Callbacks {
  template <class Call>
  static void deliver(void* handle, const Call& call) {
    Connection& self = *static_cast<Handle*>(handle)->owner;
    ++self.packets_;
    try {
      if (!self.thrown_) call(self);
    } catch (...) {
      self.thrown_ = std::current_exception();
    }
  }

  static void install(mosquitto* client, bool tls) {
    mosquitto_connect_v5_callback_set(
        client, [](mosquitto*, void* handle, int code, int flags, const mosquitto_property* properties) {
          deliver(handle, [&](Connection& self) {
            std::uint8_t most_qos = 1;
            mosquitto_property_read_byte(properties, MQTT_PROP_MAXIMUM_QOS, &most_qos, false);
            if (code == 0 && most_qos == 0) self.qos_ = 0;
            self.refusal_ = code;
            self.connected_ = code == 0;
            if (self.connected_) self.handlers_.connected((flags & 1) != 0);
          });
        });
    mosquitto_disconnect_callback_set(client, [](mosquitto*, void* handle, int code) {
      Connection& self = *static_cast<Handle*>(handle)->owner;
      if (code >= 0x80) self.refusal_ = code;
    });
    mosquitto_message_callback_set(client, [](mosquitto*, void* handle, const mosquitto_message* message) {
      deliver(handle, [&](Connection& self) {
        self.handlers_.message(
            {message->topic != nullptr ? message->topic : "",
             {static_cast<const char*>(message->payload), static_cast<std::size_t>(message->payloadlen)},
             static_cast<std::uint16_t>(message->mid),
             message->retain});
      });
    });
    mosquitto_publish_v5_callback_set(
        client, [](mosquitto*, void* handle, int id, int code, const mosquitto_property*) {
          deliver(handle, [&](Connection& self) { self.handlers_.published(id, refusal_in(code)); });
        });
    mosquitto_subscribe_callback_set(client,
                                     [](mosquitto*, void* handle, int id, int count, const int* codes) {
                                       deliver(handle, [&](Connection& self) {
                                         const auto filter = self.subscribing_.extract(id);
                                         if (filter && count > 0)
                                           self.handlers_.subscribed(filter.mapped(), refusal_in(*codes));
                                       });
                                     });
    mosquitto_unsubscribe_callback_set(client, [](mosquitto*, void* handle, int id) {
      deliver(handle, [&](Connection& self) {
        if (id == self.echo_id_) self.handlers_.echoed();
      });
    });
    if (!tls) return;
    mosquitto_log_callback_set(client, [](mosquitto*, void* handle, int level, const char* text) {
      std::string& first = static_cast<Handle*>(handle)->first_error;
      if (level == MOSQ_LOG_ERR && first.empty()) first = text;
    });
  }
};

Connection::Connection(const Broker& broker, const Session& session, Handlers handlers)
    : broker_(broker),
      session_(session),
      handlers_(std::move(handlers)),
      version5_(broker.options.version != "3.1.1") {
  [[maybe_unused]] static const int initialised = mosquitto_lib_init();
  dial();
}

Connection::~Connection() = default;

void Connection::dial() {
  const auto or_null = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
  const Options& options = broker_.options;
  const bool lasting = !session_.client_id.empty();
  refusal_ = 0;
  hung_up_ = false;
  deadline_ = std::chrono::steady_clock::now() + connect_timeout;
  handle_ = std::make_shared<Handle>();
  handle_->owner = this;
  mosquitto* client = handle_->client = mosquitto_new(or_null(session_.client_id), !lasting, handle_.get());
  if (client == nullptr) fail(std::strerror(errno));

  // In this mode the library queues what it would write, until mosquitto_loop_write.
  check(mosquitto_threaded_set(client, true));
  check(mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION,
                             version5_ ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311));
  check(mosquitto_int_option(client, MOSQ_OPT_RECEIVE_MAXIMUM, receive_window));
  check(mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1));
  Callbacks::install(client, broker_.tls);
  if (!options.username.empty()) {
    check(mosquitto_username_pw_set(client, options.username.c_str(),
                                    broker_.password ? broker_.password->c_str() : nullptr));
  }
  if (broker_.tls) {
    check(mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, options.ca_file.empty() ? 1 : 0));
    // The library takes a client certificate only together with a place to find authorities.
    const char* folder = options.ca_file.empty() ? "/etc/ssl/certs" : nullptr;
    const auto no_passphrase = [](char*, int, int, void*) { return 0; };
    check(mosquitto_tls_set(client, or_null(options.ca_file), folder, or_null(options.cert_file),
                            or_null(options.key_file), no_passphrase));
  }
  if (!session_.will_topic.empty()) {
    check(mosquitto_will_set(client, session_.will_topic.c_str(), static_cast<int>(session_.will.size()),
                             session_.will.data(), qos_, retain_will_));
  }

  // Looking up a name and connecting can block for minutes and cannot be cancelled, so a thread does both
  // and is abandoned if need be.
  std::packaged_task<std::string()> task([handle = handle_, to = broker_.address, v5 = version5_, lasting] {
    mosquitto_property* properties = nullptr;
    if (v5) mosquitto_property_add_int32(&properties, MQTT_PROP_MAXIMUM_PACKET_SIZE, largest_packet);
    if (v5 && lasting)
      mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL, session_seconds);
    const int result = mosquitto_connect_bind_v5(handle->client, to.host.c_str(), to.port, keepalive_seconds,
                                                 nullptr, properties);
    std::string cause = result == MOSQ_ERR_SUCCESS ? "" : describe_result(result);
    mosquitto_property_free_all(&properties);
    return cause;
  });
  dialling_ = task.get_future();
  std::thread(std::move(task)).detach();
}

bool Connection::dialled() {
  if (!connected_ && std::chrono::steady_clock::now() > deadline_) {
    throw ConnectionError(fmt::format("{}: no answer", broker_.address.text()));
  }
  if (!dialling_.valid()) return true;
  if (dialling_.wait_for(0s) != std::future_status::ready) return false;
  if (const std::string cause = dialling_.get(); !cause.empty()) fail(cause);
  return true;
}

bool Connection::ask_for_less() {
  if (!version5_) return false;
  if (refusal_ == MQTT_RC_RETAIN_NOT_SUPPORTED) return std::exchange(retain_will_, false);
  if (refusal_ == MQTT_RC_QOS_NOT_SUPPORTED) return std::exchange(qos_, 0) != 0;
  // An older broker should say that it does not know the version, but some just hang up.
  const bool older =
      refusal_ == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION || (refusal_ == 0 && !broker_.speaks_version5);
  version5_ = !older || !broker_.options.version.empty();
  return !version5_;
}

std::string_view Connection::advice(std::string_view cause) const {
  const auto says = [&](std::string_view words) { return cause.find(words) != std::string_view::npos; };
  if (connected_) return "";
  const bool bad_login = refusal_ == CONNACK_REFUSED_NOT_AUTHORIZED ||
                         refusal_ == CONNACK_REFUSED_BAD_USERNAME_PASSWORD ||
                         refusal_ == MQTT_RC_NOT_AUTHORIZED || refusal_ == MQTT_RC_BAD_USERNAME_OR_PASSWORD;
  if (bad_login) {
    return broker_.password ? " (check the user name and the password)"
                            : " (give --username, with --password-file or TAILWATCH_MQTT_PASSWORD)";
  }
  if (says("certificate verify failed"))
    return " (--ca-file names the authority that signed its certificate)";
  if (says("host name verification")) return " (give the broker by a name that its certificate holds)";
  if (says("certificate required")) return " (give --cert-file and --key-file)";
  if (says("unexpected eof") || says("wrong version number")) return " (does this port speak TLS?)";
  if (!broker_.tls && hung_up_ && refusal_ == 0 && !broker_.speaks_version5)
    return " (if this port speaks TLS, give the broker as mqtts://HOST:PORT)";
  return "";
}

void Connection::fail(std::string_view cause) {
  if (refusal_ != 0)
    cause = version5_ ? mosquitto_reason_string(refusal_) : mosquitto_connack_string(refusal_);
  if (!handle_->first_error.empty()) cause = handle_->first_error;
  if (cause.ends_with('.')) cause.remove_suffix(1);
  const std::string_view hint = advice(cause);
  connected_ = false;
  throw ConnectionError(fmt::format("{}: {}{}", broker_.address.text(), cause, hint));
}

void Connection::check(int result) {
  if (result != MOSQ_ERR_SUCCESS) fail(describe_result(result));
}

bool Connection::wait(std::chrono::milliseconds longest, int other_fd) {
  std::array<pollfd, 2> watched{{{-1, POLLIN | POLLRDHUP, 0}, {other_fd, POLLIN, 0}}};
  if (dialled()) {
    watched[0].fd = mosquitto_socket(handle_->client);
    if (!flushed()) watched[0].events |= POLLOUT;
  } else {
    longest = std::min(longest, 5ms);
  }
  poll(watched.data(), watched.size(), static_cast<int>(longest.count()));
  hung_up_ = (watched[0].revents & (POLLRDHUP | POLLHUP | POLLERR)) != 0;
  return watched[1].revents != 0;
}

bool Connection::receive(int most) {
  if (!dialled()) return true;
  packets_ = 0;
  for (int before = -1; packets_ != before && packets_ < most;) {
    before = packets_;
    const int result = mosquitto_loop_read(handle_->client, 1);
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
    // The library reports no error when the broker says goodbye, or hangs up in a TLS handshake.
    const bool lost = mosquitto_socket(handle_->client) < 0 || (hung_up_ && !connected_);
    if (result == MOSQ_ERR_SUCCESS && !lost) continue;
    if (!connected_ && ask_for_less()) {
      dial();
      return true;
    }
    hung_up_ = true;
    check(result != MOSQ_ERR_SUCCESS ? result : MOSQ_ERR_CONN_LOST);
  }
  return packets_ < most;
}

bool Connection::flushed() const { return !dialling_.valid() && !mosquitto_want_write(handle_->client); }

void Connection::flush() {
  if (!dialled()) return;
  check(mosquitto_loop_misc(handle_->client));
  if (flushed()) return;
  // The library writes each packet by itself; corking sends them in one segment.
  const auto cork = [&](int on) {
    setsockopt(mosquitto_socket(handle_->client), IPPROTO_TCP, TCP_CORK, &on, sizeof on);
  };
  cork(1);
  check(mosquitto_loop_write(handle_->client, 1));
  cork(0);
}

int Connection::publish(const std::string& topic, std::string_view payload, bool retain) {
  int id = 0;
  const int result = mosquitto_publish(handle_->client, &id, topic.c_str(), static_cast<int>(payload.size()),
                                       payload.data(), qos_, retain);
  return result == MOSQ_ERR_SUCCESS ? id : 0;
}

void Connection::subscribe(const std::string& filter, bool want_retained) {
  const int options = MQTT_SUB_OPT_NO_LOCAL | (want_retained ? 0 : MQTT_SUB_OPT_SEND_RETAIN_NEVER);
  int id = 0;
  check(mosquitto_subscribe_v5(handle_->client, &id, filter.c_str(), 1, version5_ ? options : 0, nullptr));
  subscribing_[id] = filter;
}

void Connection::unsubscribe(const std::string& filter) {
  check(mosquitto_unsubscribe(handle_->client, nullptr, filter.c_str()));
}

void Connection::echo(const std::string& unused_filter) {
  mosquitto_unsubscribe(handle_->client, &echo_id_, unused_filter.c_str());
}

void Connection::close() {
  if (!std::exchange(connected_, false)) return;
  mosquitto_disconnect(handle_->client);
  mosquitto_loop_write(handle_->client, 1);
}

}  // namespace tailwatch::mqtt
