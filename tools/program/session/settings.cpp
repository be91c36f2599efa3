#include "session/settings.hpp"

#include <fmt/format.h>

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

}  // namespace

std::vector<cli::Option> rate_options(SettingsOptions& options) {
  return {
      {"--false-alarm-rate", &options.false_alarm_rate, "P",
       "The chance that a healthy sample raises an alarm (default: 1e-4 or once a day, whichever is rarer)"},
      {"--false-alarm-every", &options.false_alarm_every, "TIME", "The same as a time, such as 30d"},
      {"--sample-period", &options.sample_period, "TIME",
       "The time between samples, such as 100ms (default: from the rows' times)"}};
}

std::vector<cli::Option> command_options(SettingsOptions& options) {
  std::vector<cli::Option> all = rate_options(options);
  cli::append(
      all,
      {{"--on-delay", &options.on_delay, "N", "Open an episode only after N more unusual samples in a row"},
       {"--off-delay", &options.off_delay, "N", "Close an episode only after at least N quiet samples"},
       {"--accept-after", &options.accept_after, "N",
        "Take a change as the new normal once it has lasted N samples"},
       {"--latch", &options.latch, "", "Keep an episode open until it is acknowledged"},
       {"--frozen", &options.frozen, "", "Learn nothing from the input"}});
  return all;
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
  settings.accept_after = sample_count(options.accept_after, "--accept-after");
  settings.latch = options.latch;
  settings.frozen = options.frozen;
  return settings;
}

}  // namespace tailwatch::session
