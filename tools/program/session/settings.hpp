#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "tailwatch/monitor.hpp"

namespace tailwatch::session {

/// A monitor's settings as the user wrote them.
struct SettingsOptions {
  std::optional<double> false_alarm_rate;
  std::string false_alarm_every;
  std::string sample_period;
  std::uint64_t on_delay = 0;
  std::uint64_t off_delay = 0;
  std::uint64_t accept_after = 0;
  bool latch = false;
  bool frozen = false;
};

/// --false-alarm-rate, --false-alarm-every and --sample-period.
std::vector<cli::Option> rate_options(SettingsOptions& options);
/// Those, and the options that shape episodes and learning.
std::vector<cli::Option> command_options(SettingsOptions& options);

inline constexpr const char* period_needed =
    "--false-alarm-every needs the time between samples, and the rows have no times: give --sample-period";

/// Throws UsageError, naming the option.
Settings to_settings(const SettingsOptions& options);

}  // namespace tailwatch::session
