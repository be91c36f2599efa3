#pragma once

#include <functional>
#include <string>

#include "mqtt/options.hpp"

struct MHD_Daemon;

namespace tailwatch::gateway {

/// Answers GET /metrics. It has no thread: `serve` does whatever is ready, and never blocks.
class MetricsServer {
 public:
  /// Takes the first free port of `ports`, counting up from the address's. Throws std::runtime_error.
  MetricsServer(mqtt::Address address, int ports, std::function<std::string()> page);
  ~MetricsServer();
  MetricsServer(const MetricsServer&) = delete;
  MetricsServer& operator=(const MetricsServer&) = delete;

  [[nodiscard]] const mqtt::Address& address() const { return address_; }
  /// Readable when there is something to serve.
  [[nodiscard]] int descriptor() const;
  void serve();

 private:
  mqtt::Address address_;
  std::function<std::string()> page_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace tailwatch::gateway
