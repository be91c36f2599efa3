#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gateway/names.hpp"
#include "gateway/rules.hpp"
#include "mqtt/options.hpp"

namespace tailwatch::gateway {

/// What a gateway is to do, checked.
struct Config {
  mqtt::Broker broker;
  std::string state;
  std::vector<Rule> rules;
  Shard shard;
  std::string name;  ///< Empty for the state folder's own.
  std::string prefix;
  std::string discovery;  ///< Home Assistant's prefix; empty if it is off.
  bool commands = false;
  bool json = false;
  std::optional<mqtt::Address> metrics;
  int metrics_ports = 1;        ///< How many to try.
  double checkpoint_every = 0;  ///< Seconds.
  std::uint64_t max_streams = 0;
  std::uint64_t max_channels = 0;
  std::uint64_t max_payload = 0;
  std::uint64_t max_queue = 0;

  /// All but the rules, as text to compare.
  [[nodiscard]] std::string fixed_at_start() const;
};

}  // namespace tailwatch::gateway
