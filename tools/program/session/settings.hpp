#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "tailwatch/detector/anchorings.hpp"
#include "tailwatch/monitor.hpp"

namespace tailwatch::session {

/// A monitor's settings as the user wrote them.
struct SettingsOptions {
  std::optional<double> false_alarm_rate;
  std::string false_alarm_every;
  std::string sample_period;
  std::uint64_t on_delay = 0;
  std::uint64_t off_delay = 0;
  std::string accept_after;
  bool latch = false;
  bool frozen = false;
  detector::Anchorings anchorings;
};

/// The options that a model can keep.
std::vector<cli::Option> alarm_options(SettingsOptions& options);
/// Those, and --frozen.
std::vector<cli::Option> command_options(SettingsOptions& options);

/// Throws UsageError if the settings give a time, where the time between samples is not `known`.
void require_period(const Settings& settings, bool known);

/// Throws UsageError, naming the option.
Settings to_settings(const SettingsOptions& options);

}  // namespace tailwatch::session
