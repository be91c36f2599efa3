#include "table/waveform/survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include "table/waveform/breaks.hpp"

namespace tailwatch::table {
namespace {

/// Crystals are far better than this, but sensors with an oscillator of their own are not.
constexpr double rate_tolerance = 0.05;

template <class T>
T value_at_share(std::vector<T> values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

std::vector<float> present_values(const Frames& frames, std::size_t width, std::size_t column) {
  std::vector<float> values;
  for (std::size_t i = 0; i < frames.count; ++i) {
    if (const float value = frames.values[i * width + column]; std::isfinite(value)) values.push_back(value);
  }
  return values;
}

/// A waveform swings about its mean all the time. A slow channel is held, left empty or smooth.
bool swings(const std::vector<float>& values, std::size_t frames) {
  const double mean = std::reduce(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  double changes = 0, distances = 0;
  std::size_t moves = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    moves += values[i] != values[i - 1] ? 1U : 0U;
    changes += std::abs(double{values[i]} - values[i - 1]);
    distances += std::abs(values[i] - mean);
  }
  // That ratio is a sine's radians for each sample.
  return moves > frames / 20 && changes > 2e-3 * distances;
}

/// Throws if a column counts up by one at even intervals: as a slow channel, it would soon raise an alarm.
void refuse_numbering(const std::vector<float>& values, const std::string& column) {
  const auto length =
      std::ranges::find_if(values, [&](float value) { return value != values[0]; }) - values.begin();
  if (length < waveform::Plan::shortest_window || length == std::ssize(values)) return;
  for (const auto [i, value] : std::views::enumerate(values)) {
    if (const std::ptrdiff_t number = i / length; value != values[0] + static_cast<float>(number)) return;
  }
  if (std::ssize(values) <= 2 * length) return;
  throw DataError(fmt::format(
      "'{0}' seems to number snapshots. If so, give --ignore {0} --snapshot {1}; if not, name it in --slow",
      column, length));
}

void sort_columns(const Frames& frames, const std::vector<std::string>& columns,
                  const WaveformOptions& options, fit::WaveformSurvey& survey) {
  const std::optional<double> fixed = fixed_rpm(options);
  std::vector<std::string> named = options.slow;
  if (!options.rpm.empty() && !fixed) named.push_back(options.rpm);
  for (const std::string& name : named) {
    if (!std::ranges::contains(columns, name))
      throw DataError(
          fmt::format("there is no channel '{}'; the channels are {}", name, fmt::join(columns, ", ")));
  }
  survey.rpm = fixed.value_or(0);
  std::vector<bool> swinging(columns.size());
  for (std::size_t c = 0; c < columns.size(); ++c)
    swinging[c] = swings(present_values(frames, columns.size(), c), frames.count);
  // A machine may be silent at first, and a sound file has nothing but waveforms.
  const bool telling = std::ranges::contains(swinging, true) && !options.rate.empty();
  for (std::size_t c = 0; c < columns.size(); ++c) {
    if (!fixed && columns[c] == options.rpm) {
      std::vector<float> speeds = present_values(frames, columns.size(), c);
      std::erase(speeds, 0.F);
      if (speeds.empty())
        throw DataError(fmt::format("'{}' gives no speed in the first {} samples", columns[c], frames.count));
      for (float& speed : speeds) speed = std::abs(speed);
      // Low, but not that of a run-up.
      survey.rpm = value_at_share(std::move(speeds), 0.25);
      survey.speed = survey.slow.size();
    }
    const bool slow =
        std::ranges::contains(named, columns[c]) || (telling && options.slow.empty() && !swinging[c]);
    if (slow && !std::ranges::contains(named, columns[c]))
      refuse_numbering(present_values(frames, columns.size(), c), columns[c]);
    (slow ? survey.slow : survey.axes).push_back(columns[c]);
  }
  if (survey.axes.empty()) throw DataError("every column is slow, so there is no waveform");
}

/// The lengths of the unbroken stretches, with the first frame of each.
std::vector<std::pair<std::size_t, std::uint64_t>> stretches_of(const Frames& frames, Breaks breaks) {
  std::vector<std::pair<std::size_t, std::uint64_t>> stretches;
  std::vector<std::size_t> ends = breaks.find(frames);
  ends.push_back(frames.count);
  for (std::size_t first = 0; const std::size_t end : ends) {
    stretches.emplace_back(first, end - first);
    first = end;
  }
  return stretches;
}

/// With labels, those of the class that has a middling number of samples.
std::vector<std::uint64_t> training_stretches(const Frames& frames, double rate,
                                              const WaveformOptions& options) {
  std::map<std::string, std::vector<std::uint64_t>> by_label;
  for (const auto& [first, length] :
       stretches_of(frames, {rate, options.snapshot.value_or(0), options.labelled}))
    by_label[options.labelled ? frames.extras[first * (frames.extras.size() / frames.count)] : ""].push_back(
        length);
  std::vector<std::vector<std::uint64_t>> classes(std::from_range, std::views::values(by_label));
  std::ranges::sort(classes, {},
                    [](const auto& lengths) { return std::reduce(lengths.begin(), lengths.end()); });
  return classes[classes.size() / 2];
}

}  // namespace

void check_rate(const Frames& frames, double rate) {
  // From one change of the time to the next, since a coarse clock gives many frames one time.
  std::vector<double> seconds, counts;
  std::optional<std::size_t> last;
  for (std::size_t i = 1; i < frames.times.size(); ++i) {
    if (!frames.times[i] || frames.times[i].nanoseconds == frames.times[i - 1].nanoseconds) continue;
    if (last) {
      seconds.push_back(seconds_between(frames.times[*last], frames.times[i]));
      counts.push_back(static_cast<double>(i - *last));
    }
    last = i;
  }
  if (seconds.empty()) return;
  const double longest = std::max(10 * value_at_share(seconds, 0.5), 0.1);
  double all_seconds = 0, all_frames = 0;
  for (const auto [step, count] : std::views::zip(seconds, counts)) {
    if (step < 0 || step > longest) continue;
    all_seconds += step;
    all_frames += count;
  }
  const double found = all_frames / all_seconds;
  // Snapshots that have one time each show only the most that the rate could be too low by.
  const bool snapshots = value_at_share(counts, 0.5) >= waveform::Plan::shortest_window;
  if (found > rate * (1 + rate_tolerance) || (found < rate * (1 - rate_tolerance) && !snapshots)) {
    throw DataError(
        fmt::format("the rate is wrong: its times give {:.5g} Hz, not {:g} Hz. If the times are at fault, "
                    "give --time-unit, or --ignore their column",
                    found, rate));
  }
}

fit::WaveformSurvey survey_waveforms(const Frames& frames, bool whole,
                                     const std::vector<std::string>& columns, double rate,
                                     const WaveformOptions& options) {
  fit::WaveformSurvey survey;
  survey.rate = rate;
  sort_columns(frames, columns, options, survey);
  survey.usual_stretch = survey.snapshot = static_cast<std::uint32_t>(options.snapshot.value_or(0));
  if (const auto stretches = stretches_of(frames, {rate, survey.snapshot, false}); stretches.size() > 2) {
    // The last may have been cut.
    survey.usual_stretch = value_at_share(
        std::vector(std::from_range, stretches | std::views::values | std::views::take(stretches.size() - 1)),
        0.5);
  }
  if (options.training && whole) survey.training = training_stretches(frames, rate, options);
  return survey;
}

}  // namespace tailwatch::table
