#include "tailwatch/fit/waveform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "tailwatch/fit/table_writer.hpp"
#include "tailwatch/waveform/plan.hpp"

namespace tailwatch::fit {
namespace {

using waveform::Measure;
using waveform::Plan;

/// In Hz. It parts the lines of a machine at mains speed, and three axes of it fit a small microcontroller.
constexpr double usual_resolution = 10;
/// Velocity is measured from 10 Hz, and has most of its weight at the low end.
constexpr double velocity_resolution = 6;
/// The band of ISO 20816.
constexpr float velocity_low = 10, velocity_high = 1000;
/// A line nearer to 0 Hz than this many bins is lost in the leakage of the mean.
constexpr double least_line_bins = 2;
/// A few more than a model needs.
constexpr std::uint64_t wanted_windows = 64;
/// Looseness shows as a row of harmonics.
constexpr float last_harmonic = 6;

struct Framing {
  std::uint32_t window;
  std::uint32_t hop;
};

/// The shortest window whose bins are no wider than this.
std::uint32_t window_for(double rate, double resolution) {
  std::uint32_t window = Plan::shortest_window;
  while (window < Plan::longest_window && rate / window > resolution) window *= 2;
  return window;
}

std::uint64_t count_windows(const std::vector<std::uint64_t>& stretches, Framing framing) {
  std::uint64_t count = 0;
  for (const std::uint64_t length : stretches)
    count += length < framing.window ? 0 : 1 + (length - framing.window) / framing.hop;
  return count;
}

Framing choose_framing(const WaveformChoices& choices, const WaveformSurvey& survey) {
  const std::uint32_t least =
      survey.rpm > 0 ? window_for(survey.rate, survey.rpm / 60 / least_line_bins) : Plan::shortest_window;
  const double resolution = choices.unit ? velocity_resolution : usual_resolution * std::numbers::sqrt2;
  std::uint32_t window = std::max(least, window_for(survey.rate, resolution));
  while (survey.usual_stretch != 0 && window > survey.usual_stretch && window > Plan::shortest_window)
    window /= 2;
  window = choices.window.value_or(window);
  if (survey.usual_stretch != 0 && window > survey.usual_stretch) {
    throw DataError(fmt::format("its snapshots are too short: {} samples, and a window takes {}",
                                survey.usual_stretch, window));
  }

  // A short recording gives enough windows if they overlap, or failing that if they are shorter.
  for (;; window /= 2) {
    Framing framing{};
    for (const double overlap : {0.0, 0.5, 0.75}) {
      framing = {window,
                 static_cast<std::uint32_t>(std::lround(window * (1 - choices.overlap.value_or(overlap))))};
      if (survey.training.empty() || count_windows(survey.training, framing) >= wanted_windows)
        return framing;
    }
    if (choices.window || window <= least) return framing;
  }
}

/// Octaves down from half of the rate, and all that is under them.
std::vector<double> octave_edges(double rate, int bands) {
  std::vector edges{0.0};
  for (int octave = bands; octave > 0; --octave) edges.push_back(std::ldexp(rate, -octave));
  return edges;
}

/// The measures of an axis, with their names.
class MeasureList {
 public:
  MeasureList(double rate, std::uint32_t window) : rate_(rate), resolution_(rate / window) {}

  void add(std::string name, Measure measure) {
    if (std::ranges::contains(names, name))
      throw DataError(fmt::format("two measures are called '{}'", name));
    names.push_back(std::move(name));
    measures.push_back(measure);
  }

  void add_band(std::string_view prefix, double low, double high) {
    if (high > rate_ / 2) {
      throw DataError(fmt::format("a band reaches {:g} Hz, and a rate of {:g} Hz shows nothing above {:g} Hz",
                                  high, rate_, rate_ / 2));
    }
    if (std::ceil(high / resolution_) <= std::max(std::ceil(low / resolution_), 1.0)) {
      throw DataError(
          fmt::format("the band from {:g} to {:g} Hz lies between bins that are {:.3g} Hz apart: widen "
                      "it, or give a longer --window",
                      low, high, resolution_));
    }
    add(fmt::format("{}_{:.0f}_{:.0f}", prefix, low, high),
        {Measure::Kind::band, static_cast<float>(low), static_cast<float>(high)});
  }

  void add_lines(const std::vector<Order>& orders, double rpm) {
    const double shaft = rpm / 60;
    if (shaft < least_line_bins * resolution_) {
      throw DataError(fmt::format("{:g} rpm is too slow to be seen in windows of {:.3g} s: it takes {:.3g} s",
                                  rpm, 1 / resolution_, least_line_bins / shaft));
    }
    add("1x", {Measure::Kind::orders, 1, 1});
    add("harmonics", {Measure::Kind::orders, 2, last_harmonic});
    const double highest = rate_ / Plan::envelope_step / 2 - 2 * resolution_;
    for (const auto& [name, order] : orders) {
      if (order * shaft > highest) {
        throw DataError(
            fmt::format("the {} frequency is {:.0f} Hz, and at this rate the envelope's spectrum ends at "
                        "{:.0f} Hz: sample faster",
                        name, order * shaft, highest));
      }
      if (order * shaft >= least_line_bins * resolution_)
        add(name, {Measure::Kind::envelope_order, static_cast<float>(order)});
    }
  }

  std::vector<std::string> names;
  std::vector<Measure> measures;

 private:
  double rate_;
  double resolution_;
};

MeasureList list_measures(const WaveformChoices& choices, const WaveformSurvey& survey,
                          std::uint32_t window) {
  using enum Measure::Kind;
  MeasureList list(survey.rate, window);
  list.add("rms", {rms});
  // Impacts ring a structure far above its running speed. The top is left to the anti-aliasing filter.
  const std::vector ringing = choices.envelope_band.empty()
                                  ? std::vector{survey.rate / 6, survey.rate * 5 / 12}
                                  : choices.envelope_band;
  list.add_band("envelope", ringing.front(), ringing.back());
  list.add("peak", {peak});
  list.add("crest_factor", {crest_factor});
  list.add("kurtosis", {kurtosis});
  if (const auto& unit = choices.unit) {
    list.add("velocity", {unit->acceleration ? integrated : band, velocity_low, velocity_high,
                          static_cast<float>(unit->millimetres)});
  }
  // Lines cover the lower octaves.
  const std::vector edges =
      choices.band_edges.empty() ? octave_edges(survey.rate, survey.rpm > 0 ? 3 : 6) : choices.band_edges;
  for (const auto [low, high] : edges | std::views::pairwise) list.add_band("band", low, high);
  if (survey.rpm > 0) list.add_lines(choices.orders, survey.rpm);
  if (list.measures.back().kind != envelope_order) list.add("envelope_line", {envelope_line});
  return list;
}

}  // namespace

std::vector<Order> bearing_orders(double elements, double element_diameter, double pitch_diameter,
                                  double contact_degrees) {
  const double ratio = element_diameter / pitch_diameter * std::cos(contact_degrees * std::numbers::pi / 180);
  // A flaw on a rolling element strikes both races in each of its turns.
  return {{"outer_race", elements / 2 * (1 - ratio)},
          {"inner_race", elements / 2 * (1 + ratio)},
          {"ball", pitch_diameter / element_diameter * (1 - ratio * ratio)},
          {"cage", (1 - ratio) / 2}};
}

WaveformPlan plan_waveforms(const WaveformChoices& choices, const WaveformSurvey& survey) {
  const auto [window, hop] = choose_framing(choices, survey);
  const MeasureList list = list_measures(choices, survey, window);
  WaveformPlan plan;
  for (const std::string& axis : survey.axes) {
    for (const std::string& name : list.names) plan.channels.push_back(fmt::format("{}.{}", axis, name));
  }
  plan.channels.append_range(survey.slow);
  if (plan.channels.size() > max_channels) {
    throw DataError(
        fmt::format("{} waveforms of {} measures each are more than the {} channels of a monitor; choose "
                    "some with --channels",
                    survey.axes.size(), list.names.size(), max_channels));
  }
  const auto count = [](std::size_t size) { return static_cast<std::uint16_t>(size); };
  TableWriter writer;
  writer.value(Plan::Header{static_cast<float>(survey.rate), window, hop, survey.snapshot,
                            count(survey.axes.size()), count(list.measures.size()), count(survey.slow.size()),
                            count(survey.speed.value_or(Plan::fixed_speed)),
                            survey.speed ? 0 : static_cast<float>(survey.rpm)});
  writer.array(list.measures);
  plan.table = writer.finish();
  return plan;
}

}  // namespace tailwatch::fit
