#include "routine/pace.hpp"

#include "routine/peaks.hpp"

namespace tailwatch {
namespace {

constexpr float block_seconds = 60;
constexpr std::uint32_t untimed_block = 128;
/// A departure lasts for many blocks, so the rate that was asked for each sample is taken as that for each
/// block, within these intervals.
constexpr float shortest_interval = 512;
constexpr float longest_interval = 16384;
constexpr float remembered_intervals = 12;

}  // namespace

std::uint32_t Pace::block_length(float period) {
  return period > 0 ? static_cast<std::uint32_t>(std::clamp(block_seconds / period + 0.5F, 1.F, 1e7F))
                    : untimed_block;
}

Pace Pace::of(float period, std::uint32_t block_length, float false_alarm_rate, bool delayed) {
  const auto samples = static_cast<float>(block_length);
  const float interval = std::max(1 / (false_alarm_rate * samples),
                                  std::clamp(1 / false_alarm_rate, shortest_interval, longest_interval));
  return {interval,
          static_cast<std::uint32_t>(std::min(remembered_intervals * interval, float{Peaks::longest_memory})),
          period > 0 ? static_cast<std::uint32_t>(std::min(86400 / (period * samples), 8192.F)) : untimed_day,
          block_length == 1 && !delayed};
}

}  // namespace tailwatch
