#pragma once

#include <algorithm>
#include <cmath>

#include "expectation/modes.hpp"
#include "features/feature.hpp"

namespace tailwatch {

/// The distance from the nearest place where healthy rows gather, which exposes a row that lies between them
/// with no one channel large. Without a model's modes it is never valid.
class ModeDistanceFeature : public Feature {
 public:
  explicit ModeDistanceFeature(FeatureSetup& setup)
      : Feature(setup, {.symptom = Symptom::relation,
                        .sizes = setup.scratch,
                        .valid = &valid_,
                        .weight = 1,
                        // It speaks for all channels at once, so it is evidence sooner.
                        .floor_bits = 5,
                        .nearness_weight = 2,
                        .whole_sample = true}) {
    valid_ = modes_.open(setup.modes, setup.shape.channels) && !modes_.empty() ? 1 : 0;
  }

  float size(auto /*at*/) {
    if (modes_.empty()) return 0;
    const float gate = std::max(*margins.gates(), 0.F);
    const Modes::Nearest nearest = modes_.nearest(in.levels, in.exact ? -1 : gate * gate);
    nearest_ = nearest.mode;
    return std::sqrt(nearest.squared_distance);
  }

  void share_out(float evidence, float* by_channel) const override {
    const float squared = *traits.sizes * *traits.sizes;
    for (std::size_t c = 0; c < in.front_end.sample().size(); ++c) {
      const float offset = modes_.offset(in.levels, nearest_, c);
      if (offset * offset <= 2 * squared && in.watched[c] != 0)
        by_channel[c] += evidence * offset * offset / squared;
    }
  }

 private:
  Modes modes_;
  float valid_;
  std::uint32_t nearest_ = 0;
};

}  // namespace tailwatch
