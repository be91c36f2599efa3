#include "measures.hpp"

#include <algorithm>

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

}  // namespace

void coarsen_measures(std::span<Trainer::LocationScale> measures) {
  for (Trainer::LocationScale& measure : measures) {
    if (measure.scale == 0) continue;
    measure.resolution = std::max(measure.resolution, least_step);
    measure.scale = std::max(measure.scale, least_scale);
  }
}

void settle_measure(Trainer& trainer, std::size_t channel, float scale) {
  // Vibration that creeps up is wear, though changes of speed may make it look like the weather.
  trainer.set_anchoring(channel, Anchoring::anchored);
  trainer.widen_healthy_range(channel, healthy_decibels);

  const Margins& levels = trainer.feature(0).margins;
  Tail lower = levels.at(levels.channels() + channel);
  if (lower.count() > quieter_windows)
    lower.add(compress(expand(lower.quantile(1)) + quieter_decibels / scale), quieter_windows);
}

}  // namespace tailwatch::fit
