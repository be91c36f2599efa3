#include "routine/calendar.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "routine/peaks.hpp"

namespace tailwatch {
namespace {

/// An hour is known after this many days, and its mean and variance are those of about this many.
constexpr std::uint32_t fewest_visits = 3;
constexpr std::uint32_t hour_memory = 8;
constexpr std::uint32_t variance_memory = 16;
/// An hour in which nothing has ever happened still gets this part of the other hours' variance.
constexpr float shared_variance = 0.01F;
/// One odd day counts as no more than this many deviations.
constexpr float most_deviations = 3;

}  // namespace

std::size_t Calendar::hour_of(std::uint32_t time, bool knows_weekdays) {
  // 1970 began on a Thursday.
  const bool weekend = knows_weekdays && (time / 86400 + 3) % 7 >= 5;
  return time / 3600 % 24 + (weekend ? 24 : 0);
}

float Calendar::variance(const Hour& hour) const {
  const auto visits = static_cast<float>(hour.visits);
  return lengthened(hour.variance) + mean_variance_ * (shared_variance + 1 / (visits * visits));
}

Residual Calendar::compare(std::size_t hour, float level, float least_spread) const {
  const Hour& known = hours_[hour];
  if (known.visits < fewest_visits) return {};
  return {level - known.mean, std::max(std::sqrt(variance(known)), least_spread)};
}

bool Calendar::expects(std::size_t hour, float level) const {
  const Hour& known = hours_[hour];
  const float offset = level - known.mean;
  // One weekend gives two visits.
  return known.visits >= 2 && 2 * (offset * offset + lengthened(known.variance)) < level * level;
}

void Calendar::note(std::size_t hour, float level) {
  const float offset = level - hours_[hour].mean;
  sum_ += offset;
  sum_of_squares_ += offset * offset;
  ++noted_;
}

void Calendar::end_hour(std::size_t hour, bool healthy) {
  Hour& known = hours_[hour];
  const std::uint32_t noted = std::exchange(noted_, 0);
  float offset = std::exchange(sum_, 0.F) * weight_in_mean(noted, UINT32_MAX);
  float square = std::exchange(sum_of_squares_, 0.F) * weight_in_mean(noted, UINT32_MAX);
  if (noted == 0 || !healthy) return;

  if (known.visits == 0) square -= offset * offset;
  if (known.visits >= fewest_visits) {
    const float most = most_deviations * std::sqrt(variance(known));
    offset = limited(offset, most);
    square = std::min(square, most * most);
  }
  const float old = lengthened(known.variance);
  known.variance = shortened(old + (square - old) * weight_in_mean(known.visits, variance_memory));
  if (known.visits != UINT16_MAX) ++known.visits;
  known.mean += offset * weight_in_mean(known.visits, hour_memory);

  float total = 0;
  std::uint32_t count = 0;
  for (const Hour& one : hours_) {
    if (one.visits < 2) continue;
    total += lengthened(one.variance);
    ++count;
  }
  mean_variance_ = total * weight_in_mean(count, hours);
}

}  // namespace tailwatch
