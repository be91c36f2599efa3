#include "table/waveform/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <map>

namespace tailwatch::table {
namespace {

/// A number, and in lower case the unit that follows it. With no number, `otherwise` stands for it.
std::pair<double, std::string> split_quantity(std::string_view text, double otherwise) {
  double number = otherwise;
  const char* const end = std::from_chars(text.begin(), text.end(), number).ptr;
  return {number, boost::to_lower_copy(boost::trim_copy(std::string(end, text.end())))};
}

void require_usage(bool condition, const std::string& message) {
  if (!condition) throw cli::UsageError(message);
}

bool is_rising(const std::vector<double>& edges) {
  return std::ranges::all_of(edges, [](double edge) { return edge >= 0; }) &&
         std::ranges::adjacent_find(edges, std::greater_equal{}) == edges.end();
}

fit::SensorUnit parse_unit(const std::string& text) {
  static const std::map<std::string, fit::SensorUnit> units{
      {"g", {true, 9806.65}},  {"mg", {true, 9.80665}}, {"m/s2", {true, 1000}}, {"m/s^2", {true, 1000}},
      {"m/s²", {true, 1000}},  {"mm/s2", {true, 1}},    {"mm/s", {false, 1}},   {"m/s", {false, 1000}},
      {"in/s", {false, 25.4}}, {"ips", {false, 25.4}}};
  const auto [count, name] = split_quantity(text, 1);
  const auto found = units.find(name);
  require_usage(
      found != units.end() && count > 1e-12 && count < 1e5,
      fmt::format("--unit: '{}' is not g, mg, m/s2, mm/s, m/s or in/s, with any factor before it", text));
  return {found->second.acceleration, count * found->second.millimetres};
}

fit::Order parse_order(const std::string& text) {
  const std::size_t equals = text.find('=');
  const auto [order, unit] = split_quantity(std::string_view(text).substr(equals + 1), 0);
  require_usage(
      equals != 0 && equals != std::string::npos && order > 0 && order < 1e4 && (unit.empty() || unit == "x"),
      fmt::format("--orders: '{}' is not a name and an order, such as outer-race=3.585", text));
  std::string name = boost::to_lower_copy(text.substr(0, equals));
  std::ranges::replace_if(name, [](char c) { return c == '-' || c == ' ' || c == '.'; }, '_');
  // As bearing makers' tables have them.
  static const std::map<std::string, std::string> short_names{
      {"bpfo", "outer_race"}, {"bpfi", "inner_race"}, {"ftf", "cage"}};
  const auto found = short_names.find(name);
  return {found != short_names.end() ? found->second : name, order};
}

}  // namespace

std::vector<cli::Option> command_options(WaveformOptions& o) {
  return {
      {"--waveform", &o.rate, "RATE", "The columns are raw waveforms at this rate, such as 12kHz"},
      {"--slow", &o.slow, "A,B",
       "Columns that are no waveforms, such as a temperature (default: from the data)"},
      {"--snapshot", &o.snapshot, "N", "The waveforms are snapshots of N samples, end to end, with no times"},
      {"--window", &o.window, "N",
       "Samples in a window: a power of two (default: about a tenth of a second)"},
      {"--overlap", &o.overlap, "SHARE", "How much of a window the next repeats, up to 0.875"},
      {"--bands", &o.bands, "HZ,HZ", "The edges of the bands to watch (default: octaves)"},
      {"--envelope-band", &o.envelope_band, "LOW,HIGH", "The band in which impacts ring, in Hz"},
      {"--unit", &o.unit, "UNIT", "What 1 is in the waveforms, such as g or 0.488mg; adds velocity in mm/s"},
      {"--rpm", &o.rpm, "N|COL", "The running speed, or its column; adds its lines"},
      {"--bearing", &o.bearing, "N,D,PITCH",
       "A bearing's number of balls, their diameter, its pitch diameter, and any contact angle in degrees"},
      {"--orders", &o.orders, "A=X,B=Y",
       "Fault frequencies in turns of the shaft, such as outer-race=3.585"}};
}

double parse_rate(const std::string& text) {
  if (text.empty()) return 0;
  const auto [count, unit] = split_quantity(text, 0);
  const double rate = count * (unit.empty() || unit == "hz" ? 1 : unit == "k" || unit == "khz" ? 1e3 : 0);
  require_usage(rate > 0 && rate <= 1e7,
                fmt::format("--waveform: '{}' is not a rate such as 12kHz, up to 10,000kHz", text));
  require_usage(rate >= 100 || !unit.empty(),
                fmt::format("--waveform: {0} would be a very low rate; write {0}kHz, or else {0}Hz", text));
  require_usage(rate >= 1, "--waveform: the rate must be at least 1 Hz");
  return rate;
}

std::optional<double> fixed_rpm(const WaveformOptions& options) {
  const auto [rpm, unit] = split_quantity(options.rpm, NAN);
  if (std::isnan(rpm) || (!unit.empty() && unit != "rpm")) return {};
  require_usage(rpm > 0 && rpm < 1e7, "--rpm must be above 0, and under ten million");
  return rpm;
}

fit::WaveformChoices to_choices(const WaveformOptions& o) {
  fit::WaveformChoices choices{{}, o.overlap, o.bands, o.envelope_band, {}, {}};
  if (o.window) {
    using waveform::Plan;
    require_usage(std::has_single_bit(*o.window) && *o.window >= Plan::shortest_window &&
                      *o.window <= Plan::longest_window,
                  fmt::format("--window must be a power of two from {} to {}", Plan::shortest_window,
                              Plan::longest_window));
    choices.window = static_cast<std::uint32_t>(*o.window);
  }
  require_usage(o.overlap.value_or(0) >= 0 && o.overlap.value_or(0) <= 0.875,
                "--overlap must be from 0 to 0.875");
  require_usage(o.bands.size() != 1 && is_rising(o.bands),
                "--bands takes two or more rising edges in Hz, such as 10,500,2000");
  require_usage((o.envelope_band.empty() || o.envelope_band.size() == 2) && is_rising(o.envelope_band),
                "--envelope-band takes its lower and its upper edge in Hz, such as 2000,5000");
  require_usage(!o.rpm.empty() || (o.bearing.empty() && o.orders.empty()),
                "fault frequencies need the speed: give --rpm");
  if (!o.unit.empty()) choices.unit = parse_unit(o.unit);
  if (const std::vector<double>& b = o.bearing; !b.empty()) {
    const double angle = b.size() == 4 ? b[3] : 0;
    require_usage(
        (b.size() == 3 || b.size() == 4) && b[0] >= 3 && b[0] < 1e4 && b[0] == std::floor(b[0]) && b[1] > 0 &&
            b[2] > b[1] && std::isfinite(b[2]) && angle >= 0 && angle <= 90,
        "--bearing takes the number of balls, their diameter, the larger pitch diameter, and any contact "
        "angle in degrees, such as 9,7.94,39.04");
    choices.orders = fit::bearing_orders(b[0], b[1], b[2], angle);
  }
  for (const std::string& text : o.orders) choices.orders.push_back(parse_order(text));
  return choices;
}

void require_no_choices(const WaveformOptions& o, std::string_view has_this_problem) {
  for (const auto& [given, option] : {std::pair{o.window.has_value(), "--window"},
                                      {o.overlap.has_value(), "--overlap"},
                                      {!o.bands.empty(), "--bands"},
                                      {!o.envelope_band.empty(), "--envelope-band"},
                                      {!o.unit.empty(), "--unit"},
                                      {!o.rpm.empty(), "--rpm"},
                                      {!o.bearing.empty(), "--bearing"},
                                      {!o.orders.empty(), "--orders"},
                                      {!o.slow.empty(), "--slow"}}) {
    require_usage(!given, fmt::format("{} {}", option, has_this_problem));
  }
}

}  // namespace tailwatch::table
