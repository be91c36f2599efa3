#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "gateway/config.hpp"
#include "mqtt/options.hpp"
#include "session/settings.hpp"

namespace tailwatch::gateway {

// Settings as the user gave them; empty or false if not given. An option --a-b is the key a_b in the
// configuration file.

struct StreamOptions {
  session::SettingsOptions alarms;
  std::string model;
  std::string warm_start;
  std::vector<std::string> channels;
  std::vector<std::string> ignore;
  std::vector<std::string> missing;
  FieldNames field_names;
  std::optional<std::uint64_t> levels;
  std::string join_window;
  std::string silent_after;
  std::string origin;  ///< See `Rule::origin`.
};

/// A [[stream]] table of the configuration file, with what it inherits.
struct Section {
  std::vector<std::string> topic;
  StreamOptions stream;
};

struct Options {
  mqtt::Options broker;
  std::vector<std::string> subscribe;
  std::string state;
  StreamOptions stream;
  std::string shard;
  std::string name;
  std::string prefix;
  bool home_assistant = false;
  std::string discovery_prefix;
  bool commands = false;
  bool json = false;
  std::string metrics;
  std::string checkpoint_every;
  std::optional<std::uint64_t> max_streams;
  std::optional<std::uint64_t> max_channels;
  std::optional<std::uint64_t> max_payload;
  std::optional<std::uint64_t> max_queue;
  std::vector<Section> sections;
};

std::vector<cli::Option> command_options(Options& options);
std::vector<cli::Option> command_options(Section& section);

// These throw UsageError. `check_values` accepts options that are incomplete, and opens no file.
void check_values(const Section& section);
void check_values(const Options& options);
Config to_config(const Options& options);

}  // namespace tailwatch::gateway
