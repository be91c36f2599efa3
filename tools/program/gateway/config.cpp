#include "gateway/config.hpp"

#include <fmt/format.h>

namespace tailwatch::gateway {

std::string Config::fixed_at_start() const {
  const mqtt::Options& login = broker.options;
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", login.broker,
                     login.username, login.password_file, login.ca_file, login.cert_file, login.key_file,
                     login.version, state, shard.index, shard.count, name, prefix, discovery, commands, json,
                     metrics ? metrics->text() : "", checkpoint_every, max_streams, max_channels, max_payload,
                     max_queue);
}

}  // namespace tailwatch::gateway
