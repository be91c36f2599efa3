#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "cli/console.hpp"
#include "cli/duration.hpp"
#include "cli/stop.hpp"
#include "commands/commands.hpp"
#include "simulate/sink.hpp"
#include "simulate/stream.hpp"
#include "table/time_text.hpp"

namespace tailwatch::commands {
namespace {

namespace sim = tailwatch::simulate;

constexpr std::string_view scenario_names =
    "pump, bearing, motor, fridge, office, fan, heater, meters, wind, spectra, logistic, asymmetric-logistic "
    "or "
    "pareto-dirichlet";

struct SimulateOptions {
  std::string scenario, period, start, topic;
  std::optional<std::uint64_t> rows;
  std::optional<double> speed, gaps;
  std::vector<std::string> faults;
  bool healthy = false;
  sim::Treatment treatment;
  sim::LawOptions law;
  table::Options table;
  mqtt::Options mqtt;
};

std::unique_ptr<sim::Scenario> find_scenario(const SimulateOptions& options) {
  const std::string& name = options.scenario;
  if (name == "pump") return sim::pump();
  if (name == "bearing") return sim::bearing();
  if (name == "motor") return sim::motor();
  if (name == "fridge") return sim::fridge();
  if (name == "office") return sim::office();
  if (name == "fan") return sim::fan();
  if (name == "heater") return sim::heater();
  if (name == "meters") return sim::meters();
  if (name == "wind") return sim::wind();
  if (name == "spectra") return sim::spectra();
  if (auto law = sim::law(name, options.law)) return law;
  if (std::error_code ignored; name == "-" || std::filesystem::exists(name, ignored))
    return sim::recording(name, options.table);
  throw cli::UsageError(fmt::format("'{}' is neither a file nor a scenario: {}", name, scenario_names));
}

Time start_time(const SimulateOptions& options) {
  // A replay stands in for a live machine. Otherwise the same seed must give the same bytes.
  if (options.start == "now" || (options.start.empty() && options.speed)) {
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    return {std::chrono::nanoseconds(now.time_since_epoch()).count(), 0, Time::Kind::zoned};
  }
  const Time start = table::parse_time(options.start.empty() ? "2026-03-02T06:00:00Z" : options.start);
  if (!start) throw cli::UsageError("--start must be 'now' or a time such as 2026-03-02T06:00:00Z");
  return start;
}

sim::Treatment make_treatment(const SimulateOptions& options, const sim::Scenario::Traits& traits) {
  const auto require = [](bool condition, const char* message) {
    if (!condition) throw cli::UsageError(message);
  };
  sim::Treatment treatment = options.treatment;
  treatment.rows = options.rows.value_or(traits.rows);
  if (traits.ends && (treatment.rows == 0 || treatment.rows > traits.rows)) treatment.rows = traits.rows;
  treatment.period = options.period.empty() ? traits.period : cli::parse_duration(options.period, "--period");
  const double rate = table::parse_rate(options.table.waveform.rate);
  if (rate > 0) treatment.period = 1 / rate;
  treatment.start = start_time(options);
  treatment.gaps = options.gaps.value_or(traits.gaps);
  const bool timed = traits.has_own_times || treatment.period > 0;

  require(!traits.has_own_times || (options.period.empty() && options.start.empty() && !options.gaps),
          "the recording has its own times, so it takes no --period, --start or --gaps");
  require(rate == 0 || options.period.empty(), "give either --waveform or --period");
  require(timed || (!options.speed && !options.gaps && options.start.empty()),
          "the stream has no times, so --speed, --start and --gaps need --period");
  require(treatment.gaps >= 0 && treatment.gaps <= 0.9, "--gaps must be from 0 to 0.9");
  require(options.speed.value_or(1) > 0, "--speed must be above 0");
  require(treatment.cycle_rows > 0 && treatment.step >= 0, "--cycle-rows and --quantise must be above 0");
  require(std::isfinite(treatment.drift + treatment.cycle + treatment.step), "sizes must be finite");
  require(!options.healthy || options.faults.empty(), "give either --healthy or --fault");
  require(options.topic.empty() || !options.mqtt.broker.empty(), "--topic needs --broker");

  for (const std::string& text :
       options.faults.empty() && !options.healthy ? traits.usual_faults : options.faults) {
    const std::vector<sim::Fault> faults = sim::parse_faults(text, traits, treatment.rows, timed);
    treatment.faults.insert(treatment.faults.end(), faults.begin(), faults.end());
  }
  return treatment;
}

void announce_fault(const sim::Fault& fault, std::uint64_t row, const sim::Scenario::Traits& traits) {
  std::string what = fault.name;
  if (fault.kind < sim::Fault::Kind::stuck)
    what += fmt::format(" {} {}", fault.absolute ? "by" : "of size", fault.size);
  if (fault.kind == sim::Fault::Kind::ailment && fault.size != 1)
    what += fmt::format(" of size {}", fault.size);
  for (const std::size_t& channel : fault.channels) {
    what += (&channel == fault.channels.data() ? " on " : " and ") + traits.channels[channel].name;
  }
  cli::tell(printable(fmt::format("Simulated at row {}: {}", row, what)));
}

void run_simulation(const SimulateOptions& options) {
  const std::unique_ptr<sim::Scenario> scenario = find_scenario(options);
  const sim::Scenario::Traits& traits = scenario->traits();
  const sim::Treatment treatment = make_treatment(options, traits);
  sim::Stream stream(*scenario, treatment,
                     [&](const sim::Fault& fault, std::uint64_t row) { announce_fault(fault, row, traits); });
  const std::string topic =
      !options.topic.empty() ? options.topic : "sensors/" + (traits.ends ? "recording" : options.scenario);
  const bool rate_is_enough = (traits.waveform || !options.table.waveform.rate.empty()) &&
                              treatment.gaps == 0 && options.start.empty();
  const std::unique_ptr<sim::Sink> sink =
      options.mqtt.broker.empty()
          ? sim::csv_sink(traits, traits.has_own_times || (treatment.period > 0 && !rate_is_enough))
          : sim::mqtt_sink(traits, options.mqtt, topic);

  const auto began = std::chrono::steady_clock::now();
  while (const sim::Sample* sample = stream.next()) {
    if (options.speed) {
      const std::chrono::duration<double> due(std::clamp(stream.seconds() / *options.speed, 0.0, 1e9));
      sink->wait_until(began + std::chrono::duration_cast<std::chrono::nanoseconds>(due));
    }
    if (cli::stop_requested()) break;
    sink->write(*sample);
  }
  sink->finish();
  if (stream.faults_to_come() > 0 && !cli::stop_requested()) {
    cli::tell(fmt::format("The stream ended before {} of its faults began.", stream.faults_to_come()));
  }
}

}  // namespace

cli::Command simulate() {
  const auto o = std::make_shared<SimulateOptions>();
  cli::Command command{
      "simulate",
      "Make a seeded stream, or plant faults in a recording",
      "  tailwatch simulate pump | tailwatch watch -\n"
      "  tailwatch simulate bearing --healthy > healthy.csv\n"
      "  tailwatch simulate log.csv --fault shift,channel=flow,size=4:2:1 > planted.csv\n"
      "  tailwatch simulate pump --speed 60 --broker localhost:1883",
      {{"SCENARIO", &o->scenario, "", fmt::format("A recording, or {}", scenario_names), true},
       {"--rows", &o->rows, "N", "How many samples; 0 for no end"},
       {"--seed", &o->treatment.seed, "N", "The same seed gives the same stream"},
       {"--fault", &o->faults, "FAULT",
        "KIND[,channel=A][,size=S][,at=ROW][,for=ROWS]: spike, shift, drift, noise, oscillation, stuck, "
        "dropout, "
        "or a machine's own"},
       {"--healthy", &o->healthy, "", "Leave out the machine's usual faults"},
       {"--period", &o->period, "DURATION", "The time between samples"},
       {"--start", &o->start, "TIME", "The time of the first sample, or 'now'"},
       {"--speed", &o->speed, "X", "Replay at X times real time"},
       {"--topic", &o->topic, "TOPIC", "Where to publish with --broker; sensors/SCENARIO unless given"},
       {"--gaps", &o->gaps, "SHARE", "Lose this share of the samples, in bursts"},
       {"--drift", &o->treatment.drift, "SIZE", "Drift by this many standard deviations in 10,000 rows"},
       {"--cycle", &o->treatment.cycle, "SIZE", "Add a cycle of this many standard deviations"},
       {"--cycle-rows", &o->treatment.cycle_rows, "N", "The length of that cycle"},
       {"--quantise", &o->treatment.step, "SIZE", "Round to steps of this many standard deviations"},
       {"--dimension", &o->law.dimension, "N", "The channels of a law"},
       {"--delta", &o->law.delta, "D",
        "Logistic laws: near 0 channels are extreme together, at 1 independent"},
       {"--groups", &o->law.groups, "A,B", "asymmetric-logistic: which are extreme together, as in 1+2,3+4"},
       {"--concentration", &o->law.concentration, "C",
        "pareto-dirichlet: small puts extremes near the axes"}},
      [o] { run_simulation(*o); }};
  cli::append(command.options, mqtt::command_options(o->mqtt));
  cli::append(command.options, table::command_options(o->table));
  return command;
}

}  // namespace tailwatch::commands
