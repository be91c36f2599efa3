#pragma once

#include <cstdint>

#include "routine/pace.hpp"
#include "routine/peaks.hpp"

namespace tailwatch {

/// Sets the rate of a routine's pages, by the largest separate peaks of its own score. A score is the natural
/// log of a return period in blocks, as one feature alone would have it. Zeros have seen nothing.
class PageThreshold {
 public:
  /// The score that a page needs. `now` counts blocks.
  [[nodiscard]] float at(std::uint32_t now, const Pace& pace, bool fitted) const;
  /// Takes a block's score; negative if it has none.
  void learn(float score, std::uint32_t now, const Pace& pace);
  /// For a model, whose training is known to be healthy.
  void trust() { peaks_.trust(); }

 private:
  ScorePeaks
      peaks_;  ///< Of 1 plus the nats by which a score passed what three peaks in its time should have.
};

}  // namespace tailwatch
