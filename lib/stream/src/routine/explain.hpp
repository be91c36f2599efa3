#pragma once

#include <cstddef>
#include <cstdint>

#include "front_end/front_end.hpp"
#include "routine/slow_features.hpp"

namespace tailwatch {

/// A slow feature that has become news, and the block in which it did.
struct SlowNews {
  std::size_t channel;
  SlowFeature feature;
  const SlowFeatures& features;
  const Block& block;
  float baseline;
  std::uint32_t block_length;
};

/// The same as the cause of an event.
Cause explain(const SlowNews& news, const FrontEnd& front_end);

}  // namespace tailwatch
