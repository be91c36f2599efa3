#include "mqtt/options.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace tailwatch::mqtt {
namespace {

constexpr std::uint16_t plain_port = 1883;
constexpr std::uint16_t tls_port = 8883;

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
  return host == "localhost" || host == "::1";
}

struct Scheme {
  bool plain;
  bool tls;
  std::string_view address;
};

Scheme split_scheme(std::string_view text) {
  const bool plain = text.starts_with("mqtt://") || text.starts_with("tcp://");
  const bool tls = text.starts_with("mqtts://") || text.starts_with("ssl://");
  if (text.starts_with("ws://") || text.starts_with("wss://") || text.starts_with("http://") ||
      text.starts_with("https://")) {
    throw cli::UsageError(
        "WebSockets and HTTP are not spoken; give the broker's MQTT port, usually 1883 or 8883");
  }
  if (!plain && !tls) return {false, false, text};
  text.remove_prefix(text.find("//") + 2);
  if (text.ends_with('/')) text.remove_suffix(1);
  return {plain, tls, text};
}

std::ifstream open_for(std::string_view what, const std::string& path) {
  std::ifstream file(path);
  file.peek();
  if (file.fail()) {
    throw cli::UsageError(fmt::format("cannot read the {} {}: {}", what, path, std::strerror(errno)));
  }
  return file;
}

/// The library would find the same only on connecting, again and again.
void check_pem(std::string_view what, const std::string& path, std::string_view label) {
  if (path.empty()) return;
  std::ifstream file = open_for(what, path);
  bool found = false;
  for (std::string line; std::getline(file, line);) {
    const bool begins = line.find("-----BEGIN ") != std::string::npos;
    if (label == "PRIVATE KEY" && (begins || line.starts_with("Proc-Type:")) &&
        line.find("ENCRYPTED") != std::string::npos) {
      throw cli::UsageError(fmt::format("the {} {} has a passphrase; 'openssl pkey' removes it", what, path));
    }
    found = found || (begins && line.find(label) != std::string::npos);
  }
  if (!found) throw cli::UsageError(fmt::format("the {} {} holds no {} in PEM form", what, path, label));
}

std::optional<std::string> read_password(const std::string& path) {
  if (path.empty()) {
    const char* value = std::getenv("TAILWATCH_MQTT_PASSWORD");
    return value != nullptr && *value != 0 ? std::optional<std::string>(value) : std::nullopt;
  }
  std::string line;
  std::getline(open_for("password file", path), line);
  if (line.ends_with('\r')) line.pop_back();
  if (constexpr std::string_view byte_order_mark = "\ufeff"; line.starts_with(byte_order_mark))
    line.erase(0, byte_order_mark.size());
  if (line.empty())
    throw cli::UsageError(fmt::format("the first line of the password file {} is empty", path));
  return line;
}

}  // namespace

std::vector<cli::Option> command_options(Options& options) {
  return {
      {"--broker", &options.broker, "HOST:PORT", "The MQTT broker. mqtts://HOST or port 8883 turns TLS on"},
      {"--username", &options.username, "NAME", "The user name for the broker"},
      {"--password-file", &options.password_file, "FILE",
       "Holds the password on its first line (or set TAILWATCH_MQTT_PASSWORD)"},
      {"--ca-file", &options.ca_file, "FILE",
       "Use TLS, and trust these certificates instead of the system's"},
      {"--cert-file", &options.cert_file, "FILE", "Use TLS, with this client certificate"},
      {"--key-file", &options.key_file, "FILE", "The client certificate's private key"},
      {"--mqtt-version",
       &options.version,
       "VERSION",
       "Default: 5, or 3.1.1 if the broker does not speak that",
       false,
       {"5", "3.1.1"}},
  };
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

Address parse_address(std::string_view text, std::uint16_t default_port) {
  // A password may stand before the sign, so the text is not repeated.
  if (text.find('@') != std::string_view::npos) {
    throw cli::UsageError("an address cannot hold a user or a password; use --username and --password-file");
  }
  const std::size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  std::string_view host = text.substr(0, colon);
  std::uint16_t port = default_port;
  bool valid = host.find_first_of("/ ") == std::string_view::npos;
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else {
    valid = valid && host.find(':') == std::string_view::npos;
  }
  if (colon != std::string_view::npos) {
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + colon + 1, end, port);
    valid = valid && parsed.ec == std::errc{} && parsed.ptr == end && port != 0;
  }
  if (!valid)
    throw cli::UsageError(fmt::format("'{}' is not an address such as host:1883 or [::1]:1883", text));
  return {std::string(host), port};
}

void check_address(std::string_view broker) { parse_address(split_scheme(broker).address, plain_port); }

Broker resolve(const Options& options) {
  const auto [said_plain, said_tls, text] = split_scheme(options.broker);
  const bool has_certificates = !options.ca_file.empty() || !options.cert_file.empty();

  Broker broker{options, parse_address(text, said_tls || has_certificates ? tls_port : plain_port), false,
                read_password(options.password_file)};
  broker.tls = said_tls || has_certificates || (!said_plain && broker.address.port == tls_port);
  if (broker.address.host.empty()) throw cli::UsageError("give the broker as --broker HOST:PORT");
  if (said_plain && has_certificates) throw cli::UsageError("certificates need mqtts://, not mqtt://");
  if (options.cert_file.empty() != options.key_file.empty()) {
    throw cli::UsageError("a client certificate and its key go together; give both");
  }
  check_pem("CA file", options.ca_file, "CERTIFICATE");
  check_pem("certificate file", options.cert_file, "CERTIFICATE");
  check_pem("key file", options.key_file, "PRIVATE KEY");
  if (broker.password && options.username.empty()) throw cli::UsageError("a password needs --username");
  if (broker.password && !broker.tls && !said_plain && !is_loopback(broker.address.host)) {
    throw cli::UsageError(fmt::format(
        "the password would cross the network unencrypted; give the broker as mqtts://{} for TLS, or as "
        "mqtt://{} to allow it",
        broker.address.host, broker.address.text()));
  }
  return broker;
}

}  // namespace tailwatch::mqtt
