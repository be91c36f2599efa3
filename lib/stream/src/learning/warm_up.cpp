#include "learning/warm_up.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tailwatch {
namespace {

/// A range of fewer values than this says too little to withhold any, and of fewer than this to alarm.
constexpr std::uint16_t fewest_to_withhold = 8;
constexpr std::uint16_t fewest_to_alarm = 50;
/// A gross value is this many ranges outside the range: more for a heavy tail, whose range is many scales.
/// For a normal law that makes about 14 deviations.
constexpr float fewest_ranges = 2;
constexpr float ranges_per_scale = 0.8F;
/// A range that was made by a jump is an error code's, if this many changes in a row are under this part of
/// it.
constexpr std::uint8_t longest_narrow = 48;
constexpr float narrow_part = 1.F / 32;
/// A machine that switches on and off looks the same, and has to be learnt in the end.
constexpr std::uint8_t most_restarts = 2;

}  // namespace

WarmUp::Finding WarmUp::check(std::size_t c, const FrontEnd& front_end, const Baselines& baselines) {
  Channel& channel = channel_[c];
  if (channel.fenced != 0) return baselines.levels()[c] > channel.high ? Finding::gross : Finding::none;
  if (!baselines.placed(c)) return Finding::none;
  const float value = front_end.values()[c];
  if (channel.moves == 0 && baselines[c].resolution == 0) {
    channel.low = channel.high = baselines.baseline(c);
    if (value == channel.low) return Finding::none;
    // So early, it is a channel like any other.
    channel.moves = channel.count < 4 ? 2 : 1;
    if (channel.moves == 1) {
      channel.high = value;
      return Finding::none;
    }
    // The jump may have come before the channel was placed.
    if (std::abs(value - front_end.window.row(1)[c]) < narrow_part * std::abs(value - channel.low))
      channel.jumped = 1;
  } else if (channel.moves == 1) {
    if (value == channel.high) return Finding::none;
    if (value != channel.low) return Finding::alive;
    channel.moves = baselines[c].resolution == 0 ? 0 : 2;
    if (channel.high < channel.low) std::swap(channel.low, channel.high);
  }
  if (channel.count >= mature_count) return Finding::none;
  const Finding finding = check_range(c, value, baselines[c].scale);
  return finding != Finding::none || channel.count >= ready_count
             ? finding
             : check_change(c, std::abs(value - front_end.window.row(1)[c]));
}

WarmUp::Finding WarmUp::check_change(std::size_t c, float change) {
  Channel& channel = channel_[c];
  const float range = channel.high - channel.low;
  if (!(change > 0)) return Finding::none;
  if (2 * change > range) channel.jumped = 1;
  channel.narrow = channel.jumped != 0 && change < narrow_part * range ? channel.narrow + 1 : 0;
  return channel.narrow > longest_narrow && channel.restarts < most_restarts ? Finding::outvoted
                                                                             : Finding::none;
}

void WarmUp::restart(std::size_t c) {
  Channel& channel = channel_[c];
  const auto restarts = static_cast<std::uint8_t>(std::min(channel.restarts + 1, +most_restarts));
  channel = {.moves = restarts < most_restarts ? std::uint8_t{0} : std::uint8_t{2},
             .excursions = 1,
             .restarts = restarts};
}

WarmUp::Finding WarmUp::check_range(std::size_t c, float value, float scale) {
  Channel& channel = channel_[c];
  const float range = channel.high - channel.low;
  const float outside = std::max(value - channel.high, channel.low - value);
  // What has come and gone once is how the machine runs.
  if (channel.count >= fewest_to_withhold && channel.excursions == 0 && range > 0 &&
      outside > range * std::max(fewest_ranges, ranges_per_scale * range / scale)) {
    if (channel.outliers != UINT8_MAX) ++channel.outliers;
    if (channel.count >= fewest_to_alarm) return Finding::gross;
    return channel.outliers > 2 * channel.count ? Finding::outvoted : Finding::withheld;
  }
  if (std::exchange(channel.outliers, 0) != 0) channel.excursions = 1;
  channel.low = std::min(channel.low, value);
  channel.high = std::max(channel.high, value);
  return Finding::none;
}

void WarmUp::grow(std::size_t c, std::uint32_t values) {
  channel_[c].count =
      static_cast<std::uint16_t>(std::min<std::uint32_t>(channel_[c].count + values, mature_count));
}

void WarmUp::take_as_learnt(std::size_t c, std::uint32_t values) {
  grow(c, std::min<std::uint32_t>(values, mature_count));
  channel_[c].excursions = 1;
}

void WarmUp::move_origin(std::size_t c, float shift) {
  if (channel_[c].fenced != 0) return;
  channel_[c].low -= shift;
  channel_[c].high -= shift;
}

}  // namespace tailwatch
