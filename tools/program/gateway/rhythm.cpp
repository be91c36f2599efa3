#include "gateway/rhythm.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tailwatch::gateway {
namespace {

constexpr std::uint32_t samples_in_mean = 16384;
constexpr std::uint32_t samples_for_period = 4;
constexpr double seconds_in_day = 86400;

}  // namespace

bool Rhythm::on_message(std::int64_t arrival, double silence) {
  const std::int64_t before = std::exchange(last_arrival, arrival);
  if (before == 0) return false;
  const double wait = std::max(0.0, (static_cast<double>(arrival) - static_cast<double>(before)) / 1e9);
  // A device that sends in bursts teaches its rhythm within a few of them; one outage teaches little.
  const double believed = std::min(wait, 2 * silence);
  longest_wait =
      std::max(believed, longest_wait - longest_wait * believed / (seconds_in_day + 20 * longest_wait));
  since_sample += believed;
  return wait > silence;
}

bool Rhythm::on_sample() {
  const double interval = std::exchange(since_sample, 0);
  if (samples > 0) mean_interval += (interval - mean_interval) / samples;
  samples = std::min(samples + 1, samples_in_mean);
  if (samples < samples_for_period || !(std::abs(mean_interval - period) > 0.1 * period)) return false;
  period = mean_interval;
  return true;
}

}  // namespace tailwatch::gateway
