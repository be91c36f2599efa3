#include "routine/calendar.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "routine/peaks.hpp"

namespace tailwatch {
namespace {

/// An hour is known after this many days, and its mean and variance are those of about this many.
constexpr std::uint32_t fewest_visits = 3;
constexpr std::uint32_t most_visits = 127;
constexpr std::uint32_t hour_memory = 8;
constexpr std::uint32_t variance_memory = 16;
/// An hour in which nothing has ever happened still gets this part of the other hours' variance.
constexpr float shared_variance = 0.01F;
/// And this part of that of the hours beside it, since what happens in them may come early or late.
constexpr float neighbours_variance = 0.1F;
/// One odd day counts as no more than this many deviations.
constexpr float most_deviations = 3;
/// An hour has a job in it if its mean varies from day to day by less than this part of its blocks' spread.
constexpr float job_steadiness = 0.7F;

}  // namespace

std::size_t Calendar::hour_of(std::uint32_t time, bool knows_weekdays) {
  // 1970 began on a Thursday.
  const bool weekend = knows_weekdays && (time / 86400 + 3) % 7 >= 5;
  return time / 3600 % 24 + (weekend ? 24 : 0);
}

float Calendar::spread(std::size_t hour, std::uint16_t Hour::* variance, float of_all) const {
  const auto visits = static_cast<float>(visits_[hour].count);
  const std::size_t midnight = hour / 24 * 24;
  const float beside = lengthened(hours_[midnight + (hour + 1) % 24].*variance) +
                       lengthened(hours_[midnight + (hour + 23) % 24].*variance);
  return std::sqrt(lengthened(hours_[hour].*variance) + neighbours_variance * beside +
                   of_all * (shared_variance + 1 / (visits * visits)));
}

Residual Calendar::compare(std::size_t hour, float level, float least_spread) const {
  if (visits_[hour].count < fewest_visits) return {};
  const Hour& known = hours_[hour];
  return {level + shift_ - known.mean, std::max(spread(hour, &Hour::variance, mean_variance_), least_spread)};
}

bool Calendar::expects(std::size_t hour, float level) const {
  const Hour& known = hours_[hour];
  const float offset = level + shift_ - known.mean;
  // One weekend gives two visits.
  return visits_[hour].count >= 2 && 2 * (offset * offset + lengthened(known.variance)) < level * level;
}

void Calendar::note(std::size_t hour, float level) {
  const float offset = level + shift_ - hours_[hour].mean;
  sum_ += offset;
  sum_of_squares_ += offset * offset;
  if (noted_ != UINT16_MAX) ++noted_;
}

void Calendar::follow(float move, const Residual& residual, float weight) {
  // Until some hour has been seen twice, the baseline is still finding the channel's mean.
  if (residual.spread > 0 || mean_variance_ > 0)
    shift_ += move - limited(residual.offset, most_deviations * residual.spread) * weight;
}

void Calendar::end_hour(std::size_t hour, std::uint32_t blocks, float least_spread, bool healthy) {
  const Hour& known = hours_[hour];
  Visits& visits = visits_[hour];
  const std::uint32_t noted = std::exchange(noted_, 0);
  const bool clipped = std::exchange(clipped_, 0) != 0;
  const float offset = std::exchange(sum_, 0.F) * weight_in_mean(noted, UINT32_MAX);
  const float square = std::exchange(sum_of_squares_, 0.F) * weight_in_mean(noted, UINT32_MAX);
  const float daily_spread =
      std::max(spread(hour, &Hour::daily_variance, mean_daily_variance_), least_spread);
  // A part of an hour may have missed its job.
  const bool whole = std::exchange(answered_, 0) == 0 && noted != 0 && noted >= blocks - blocks / 8;
  const bool judged = whole && visits.count >= fewest_visits && visits.censored == 0;
  last_hour_ = judged ? Residual{offset, daily_spread, known.mean + offset - shift_} : Residual();
  // Elsewhere the hour's own blocks have shown all that its mean could.
  if (daily_spread > job_steadiness * std::sqrt(lengthened(known.variance))) last_hour_.offset = 0;
  if (noted == 0 || !healthy) return;

  if (visits.censored != 0 && !clipped) {
    learn_afresh(hour, offset, square);
  } else {
    if (clipped && visits.count < fewest_visits) visits.censored = 1;
    learn(hour, offset, square, daily_spread);
  }
  if (visits.count != most_visits) ++visits.count;
  // It changes slowly, and takes a while.
  if (visits.count <= fewest_visits || hour % 4 == 0) pool_variances();
}

void Calendar::learn(std::size_t hour, float offset, float square, float daily_spread) {
  Hour& known = hours_[hour];
  const std::uint32_t visits = visits_[hour].count;
  const auto follow = [&](std::uint16_t& variance, float value) {
    variance = shortened(lengthened(variance) +
                         (value - lengthened(variance)) * weight_in_mean(visits, variance_memory));
  };
  float daily = visits == 0 ? 0 : offset;
  if (visits == 0) square -= offset * offset;
  if (visits >= fewest_visits) {
    const float most = most_deviations * spread(hour, &Hour::variance, mean_variance_);
    offset = limited(offset, most);
    square = std::min(square, most * most);
    daily = limited(daily, most_deviations * daily_spread);
  }
  follow(known.variance, square);
  follow(known.daily_variance, daily * daily);
  known.mean += offset * weight_in_mean(visits + 1, hour_memory);
}

// Otherwise the way from the clipped mean to the true one would pass for variation from day to day, for
// weeks.
void Calendar::learn_afresh(std::size_t hour, float offset, float square) {
  Hour& known = hours_[hour];
  known = {.mean = known.mean + offset,
           .variance = shortened(std::max(square - offset * offset, lengthened(known.variance))),
           .daily_variance = shortened(mean_daily_variance_)};
  visits_[hour].censored = 0;
}

void Calendar::pool_variances() {
  float total = 0;
  float daily_total = 0;
  std::uint32_t count = 0;
  for (std::size_t hour = 0; hour < hours; ++hour) {
    if (visits_[hour].count < 2) continue;
    total += lengthened(hours_[hour].variance);
    daily_total += lengthened(hours_[hour].daily_variance);
    ++count;
  }
  mean_variance_ = total * weight_in_mean(count, hours);
  mean_daily_variance_ = daily_total * weight_in_mean(count, hours);
}

}  // namespace tailwatch
