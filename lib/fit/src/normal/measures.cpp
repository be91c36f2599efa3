#include "measures.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "tailwatch/fit/mv_set.hpp"
#include "tailwatch/level.hpp"

namespace tailwatch::fit {
namespace {

/// A machine's vibration moves by a decibel or two as it warms up. So a measure is treated as a sensor with
/// steps of this size and at least this scale,
constexpr float least_step = 1;
constexpr float least_scale = 2;
/// and an average that stays this near to where it was learnt is no wear.
constexpr float healthy_decibels = 3;
/// A machine at a lower speed and load than any recorded is quieter in every measure at once, and that is no
/// fault. So each is taken to have been this much lower than it ever was, in this many windows: enough to set
/// its tail.
constexpr float quieter_decibels = 3;
constexpr std::uint32_t quieter_windows = 8;
/// A machine may stay for long in any state that it was in for this many windows.
constexpr Eigen::Index dwelling_windows = 8;
/// All measures but the strongest count for this part.
constexpr float lesser_measures = 0.3F;
/// A value this far above the highest healthy one is a fault, however little was recorded or much was learnt
/// since. In a heavy tail it takes this many times the span of the highest tenth.
constexpr float fence_decibels = 10;
constexpr float fence_spans = 3;

/// Above the mean.
float fence_height(Eigen::ArrayXf values) {
  std::ranges::sort(values, std::greater{});
  return values[0] - values.mean() +
         std::max(fence_decibels, fence_spans * (values[0] - values[values.size() / 10]));
}

/// The farthest that the average of a few windows has been from that of all.
float dwelling_range(const Eigen::ArrayXf& values) {
  const float mean = values.mean();
  float range = 0;
  for (Eigen::Index first = 0; first + dwelling_windows <= values.size(); ++first)
    range = std::max(range, std::abs(values.segment<dwelling_windows>(first).mean() - mean));
  return range;
}

}  // namespace

void coarsen_measures(std::span<Trainer::LocationScale> measures) {
  for (Trainer::LocationScale& measure : measures) {
    if (measure.scale == 0) continue;
    measure.resolution = std::max(measure.resolution, least_step);
    measure.scale = std::max(measure.scale, least_scale);
  }
}

wire::Bytes measures_mv_set(Eigen::Index channels) {
  const wire::Bytes sphere = directions_table(Rows::Ones(1, channels), std::array{std::numbers::pi});
  return mv_set_table({.table = sphere, .counts = {1e5}, .log2_volumes = {0}}, lesser_measures);
}

void settle_measure(Trainer& trainer, std::size_t channel, float scale, const Eigen::ArrayXf& values) {
  if (values.size() < dwelling_windows) return;
  trainer.set_fence(channel, compress(fence_height(values) / scale));
  // Vibration that creeps up is wear, though changes of speed may make it look like the weather.
  trainer.set_anchoring(channel, Anchoring::anchored);
  trainer.widen_healthy_range(channel, std::max(healthy_decibels, dwelling_range(values)));

  const Margins& levels = trainer.feature(0).margins;
  Tail lower = levels.at(levels.channels() + channel);
  lower.add(compress(expand(lower.quantile(1)) + quieter_decibels / scale), quieter_windows);
}

}  // namespace tailwatch::fit
