#include "session/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "cli/duration.hpp"

namespace tailwatch::session {
namespace {

std::uint16_t sample_count(std::uint64_t count, std::string_view option) {
  if (count > 65535) throw cli::UsageError(fmt::format("{} takes at most 65535 samples", option));
  return static_cast<std::uint16_t>(count);
}

float seconds_or_zero(const std::string& text, std::string_view option) {
  return text.empty() ? 0 : static_cast<float>(cli::parse_duration(text, option));
}

/// A bare number counts samples.
void set_accept_after(const std::string& text, Settings& settings) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), settings.accept_after);
  if (error == std::errc::result_out_of_range)
    throw cli::UsageError("--accept-after takes at most 4294967295 samples");
  if (end == text.data() + text.size()) return;
  settings.accept_after = 0;
  settings.accept_after_seconds = seconds_or_zero(text, "--accept-after");
}

}  // namespace

std::vector<cli::Option> alarm_options(SettingsOptions& options) {
  return {
      {"--false-alarm-rate", &options.false_alarm_rate, "P",
       "The chance that a healthy sample raises an alarm (default: 1e-4 or once a day, whichever is rarer)"},
      {"--false-alarm-every", &options.false_alarm_every, "TIME", "The same as a time, such as 30d"},
      {"--sample-period", &options.sample_period, "TIME",
       "The time between samples, such as 100ms (default: from the rows' times)"},
      {"--on-delay", &options.on_delay, "N", "Open an episode only after N more unusual samples in a row"},
      {"--off-delay", &options.off_delay, "N", "Close an episode only after at least N quiet samples"},
      {"--accept-after", &options.accept_after, "N|TIME",
       "Take a change as the new normal once its alarm has stood for so many samples, or so long (default: "
       "never)"},
      {"--latch", &options.latch, "", "Keep an episode open until it is acknowledged"},
      {"--anchored", &options.anchorings.anchored, "A,B",
       "Channels with one healthy level: any slow departure is wear"},
      {"--wandering", &options.anchorings.wandering, "A,B",
       "Channels that follow the seasons, say: no slow change is wear"}};
}

std::vector<cli::Option> command_options(SettingsOptions& options) {
  std::vector<cli::Option> all = alarm_options(options);
  all.push_back({"--frozen", &options.frozen, "", "Learn nothing from the input"});
  return all;
}

void require_period(const Settings& settings, bool known) {
  if (known || (settings.false_alarm_every == 0 && settings.accept_after_seconds == 0)) return;
  throw cli::UsageError(
      fmt::format("{} needs the time between samples, and the rows have no times: give --sample-period",
                  settings.false_alarm_every > 0 ? "--false-alarm-every" : "--accept-after"));
}

Settings to_settings(const SettingsOptions& options) {
  Settings settings;
  if (const auto rate = options.false_alarm_rate) {
    if (!(*rate >= 1e-30 && *rate <= 0.5)) {
      throw cli::UsageError(
          "--false-alarm-rate is a chance for each sample, above 0 and at most 0.5, such as 1e-4");
    }
    if (!options.false_alarm_every.empty()) {
      throw cli::UsageError("give --false-alarm-rate or --false-alarm-every, not both");
    }
    settings.false_alarm_rate = static_cast<float>(*rate);
  }
  settings.false_alarm_every = seconds_or_zero(options.false_alarm_every, "--false-alarm-every");
  settings.sample_period = seconds_or_zero(options.sample_period, "--sample-period");
  settings.on_delay = sample_count(options.on_delay, "--on-delay");
  settings.off_delay = sample_count(options.off_delay, "--off-delay");
  set_accept_after(options.accept_after, settings);
  for (const std::string& name : options.anchorings.anchored) {
    if (std::ranges::count(options.anchorings.wandering, name) != 0)
      throw cli::UsageError(fmt::format("'{}' cannot be both --anchored and --wandering", name));
  }
  settings.latch = options.latch;
  settings.frozen = options.frozen;
  return settings;
}

}  // namespace tailwatch::session
