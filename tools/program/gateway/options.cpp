#include "gateway/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/duration.hpp"
#include "gateway/stream_notes.hpp"
#include "mqtt/topic.hpp"
#include "table/limits.hpp"
#include "table/number.hpp"

namespace tailwatch::gateway {
namespace {

constexpr float default_false_alarm_every = 30 * 86400;
constexpr std::uint16_t default_metrics_port = 9478;

std::vector<cli::Option> stream_options(StreamOptions& stream) {
  std::vector<cli::Option> options{
      {"--model", &stream.model, "FILE",
       "Start each stream from this model; it is read again when it changes"},
      {"--warm-start", &stream.warm_start, "FILE",
       "Start new streams from this state, made by 'tailwatch merge'"},
      {"--channels", &stream.channels, "A,B", "Watch only these fields"},
      {"--ignore", &stream.ignore, "A,B", "Leave these fields out"},
      {"--missing", &stream.missing, "VALUE", "A number that means \"missing\", such as --missing=-999"},
      {"--time", &stream.field_names.time, "FIELD", "The field that holds the time"},
      {"--stream-by", &stream.field_names.stream_by, "FIELD",
       "The field that tells apart devices that share a topic"},
      {"--levels", &stream.levels, "N", "Join all topics that share their first N levels into one stream"},
      {"--join-window", &stream.join_window, "TIME", "How long a sample waits for its other topics (500ms)"},
      {"--silent-after", &stream.silent_after, "TIME",
       "When a stream counts as silent (default: by its own rhythm)"},
  };
  cli::append(options, session::command_options(stream.alarms));
  return options;
}

double seconds_or(double otherwise, const std::string& text, std::string_view option) {
  return text.empty() ? otherwise : cli::parse_duration(text, option);
}

std::uint64_t count_or(std::uint64_t otherwise, std::optional<std::uint64_t> count, std::uint64_t most,
                       std::string_view option) {
  if (count && (*count == 0 || *count > most))
    throw cli::UsageError(fmt::format("{}: give 1 to {}", option, most));
  return count.value_or(otherwise);
}

std::string own_topic_or(std::string_view otherwise, const std::string& text, std::string_view option) {
  if (text.empty()) return std::string(otherwise);
  if (!is_stream_topic(text) || text.starts_with('$') || text.ends_with('/')) {
    throw cli::UsageError(fmt::format("{}: '{}' is not a topic without wildcards or a last /", option, text));
  }
  return text;
}

Rule to_rule(const std::vector<std::string>& filters, const StreamOptions& stream) {
  for (const std::string& filter : filters) {
    if (filter.starts_with("$share/") || filter.starts_with("$queue/")) {
      throw cli::UsageError(
          "a shared subscription would split each stream between gateways; use --shard I/N");
    }
    if (!mqtt::is_filter(filter))
      throw cli::UsageError(
          fmt::format("'{}' is not a topic filter such as plant/+/data or plant/#", filter));
  }
  Rule rule;
  rule.filters = filters;
  rule.settings = session::to_settings(stream.alarms);
  rule.anchorings = stream.alarms.anchorings;
  if (rule.settings.false_alarm_rate == 0 && rule.settings.false_alarm_every == 0) {
    rule.settings.false_alarm_every = default_false_alarm_every;
  }
  if (stream.channels.size() > max_channels) throw cli::UsageError("--channels: a stream may have up to 256");
  for (const std::string& channel : stream.channels) {
    if (std::ranges::count(stream.channels, channel) > 1)
      throw cli::UsageError(fmt::format("--channels: '{}' is there twice", channel));
  }
  rule.channels = stream.channels;
  rule.ignore = stream.ignore;
  // Text is missing anyway.
  for (const std::string& text : stream.missing) {
    if (const auto number = table::parse_number(text)) rule.missing.push_back(*number);
  }
  rule.field_names = stream.field_names;
  rule.levels = static_cast<std::size_t>(count_or(0, stream.levels, 64, "--levels"));
  rule.join_window = seconds_or(rule.join_window, stream.join_window, "--join-window");
  rule.silent_after = seconds_or(0, stream.silent_after, "--silent-after");
  rule.model_path = stream.model;
  rule.warm_start_path = stream.warm_start;
  rule.origin = stream.origin;
  return rule;
}

Config without_broker(const Options& options) {
  Config config;
  config.state = options.state;
  for (const Section& section : options.sections)
    config.rules.push_back(to_rule(section.topic, section.stream));
  if (Rule rest = to_rule(options.subscribe, options.stream); !rest.filters.empty())
    config.rules.push_back(std::move(rest));
  if (!options.shard.empty()) config.shard = Shard::parse(options.shard);
  config.name = own_topic_or("", options.name, "--name");
  config.prefix = own_topic_or("tailwatch", options.prefix, "--prefix");
  config.discovery = own_topic_or(options.home_assistant ? "homeassistant" : "", options.discovery_prefix,
                                  "--discovery-prefix");
  config.commands = options.commands;
  config.json = options.json;
  if (options.metrics != "off") {
    const bool port_only =
        !options.metrics.empty() && options.metrics.find_first_not_of("0123456789") == std::string::npos;
    config.metrics = mqtt::parse_address((port_only ? ":" : "") + options.metrics, default_metrics_port);
    if (config.metrics->host.empty()) config.metrics->host = "127.0.0.1";
    // Several gateways on one machine must all start under the defaults.
    if (options.metrics.empty()) config.metrics_ports = 64;
  }
  config.checkpoint_every = seconds_or(300, options.checkpoint_every, "--checkpoint-every");
  config.max_streams = count_or(50'000, options.max_streams, 10'000'000, "--max-streams");
  config.max_channels = count_or(400'000, options.max_channels, 1'000'000'000, "--max-channels");
  config.max_payload = count_or(1U << 20, options.max_payload, table::max_line_bytes, "--max-payload");
  config.max_queue = count_or(64U << 20, options.max_queue, 128U << 20, "--max-queue");
  return config;
}

}  // namespace

std::vector<cli::Option> command_options(Options& options) {
  std::vector<cli::Option> all{
      {"--subscribe", &options.subscribe, "FILTER", "Topics to watch, such as 'plant/#'; may be repeated"},
      {"--state", &options.state, "DIR", "Where to keep what is learnt, and undelivered events"},
  };
  cli::append(all, mqtt::command_options(options.broker));
  cli::append(all, stream_options(options.stream));
  cli::append(
      all, {
               {"--shard", &options.shard, "I/N", "Watch only part I of N of the streams"},
               {"--name", &options.name, "NAME",
                "The MQTT client id (default: one that belongs to the state folder)"},
               {"--prefix", &options.prefix, "TOPIC", "Where output goes (tailwatch)"},
               {"--home-assistant", &options.home_assistant, "", "Make each stream appear in Home Assistant"},
               {"--discovery-prefix", &options.discovery_prefix, "TOPIC",
                "The same, under another prefix than homeassistant"},
               {"--commands", &options.commands, "",
                "Obey acknowledge, relearn and forget on tailwatch/commands/STREAM"},
               {"--json", &options.json, "", "Also print events as JSON Lines"},
               {"--metrics", &options.metrics, "HOST:PORT",
                "Where to serve Prometheus metrics, or 'off' (127.0.0.1:9478)"},
               {"--checkpoint-every", &options.checkpoint_every, "TIME",
                "How often to save the streams' files (5m)"},
               {"--max-streams", &options.max_streams, "N", "Refuse streams beyond this many (50000)"},
               {"--max-channels", &options.max_channels, "N",
                "Refuse channels beyond this many, over all streams (400000)"},
               {"--max-payload", &options.max_payload, "BYTES", "Refuse larger messages (1048576)"},
               {"--max-queue", &options.max_queue, "BYTES",
                "Beyond this, drop the oldest undelivered events (67108864)"},
           });
  return all;
}

std::vector<cli::Option> command_options(Section& section) {
  std::vector<cli::Option> all{{"--topic", &section.topic, "FILTER", ""}};
  cli::append(all, stream_options(section.stream));
  return all;
}

void check_values(const Section& section) { to_rule(section.topic, section.stream); }

void check_values(const Options& options) {
  without_broker(options);
  mqtt::check_address(options.broker.broker);
}

Config to_config(const Options& options) {
  Config config = without_broker(options);
  config.broker = mqtt::resolve(options.broker);
  if (config.rules.empty()) throw cli::UsageError("say what to watch, as in --subscribe 'sensors/#'");
  if (config.state.empty())
    throw cli::UsageError("give a folder for what is learnt, as in --state tailwatch-state");
  return config;
}

}  // namespace tailwatch::gateway
