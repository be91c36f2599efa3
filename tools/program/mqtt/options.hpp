#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace tailwatch::mqtt {

/// How to reach a broker, as the user gave it.
struct Options {
  std::string broker;
  std::string username;
  std::string password_file;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  std::string version;  ///< "5" or "3.1.1"; empty tries 5 first.
};

/// --broker, --username and the rest. None is required.
std::vector<cli::Option> command_options(Options& options);

struct Address {
  std::string host;
  std::uint16_t port = 0;

  [[nodiscard]] std::string text() const;
};

/// "HOST", "HOST:PORT" or "[IPV6]:PORT". An empty host stays empty. Throws UsageError.
Address parse_address(std::string_view text, std::uint16_t default_port);

/// Throws UsageError unless the text is empty or could be a broker's address.
void check_address(std::string_view broker);

/// Checked options, with the password read.
struct Broker {
  Options options;
  Address address;
  bool tls = false;
  std::optional<std::string> password;
  bool speaks_version5 = false;  ///< Once it has, a hang-up is no reason to try the older version.
};

/// Throws UsageError. No message holds the password.
Broker resolve(const Options& options);

}  // namespace tailwatch::mqtt
