#include <algorithm>

#include "tailwatch/assessment.hpp"
#include "tailwatch/fast_math.hpp"

namespace tailwatch {

void score_angle(const MvSet& mv_set, std::span<const float> evidence, Assessment& assessment) {
  // The mass of the set that tells familiar directions from others.
  constexpr float familiar_mass = 0.9F;

  const MvSet::Cell& cell = mv_set.find(evidence);
  assessment.outside_mv_set = cell.level() > familiar_mass;
  float score = assessment.total;
  if (&cell != &mv_set[Partition::outside]) {
    // Channels that were extreme together in training are one piece of evidence: the strongest, and the bits
    // that it takes to name so rare a direction.
    const float naming = std::max(-fast_log2(cell.mass() * static_cast<float>(evidence.size()) + 1e-9F), 0.F);
    score = std::min(
        score, assessment.strongest + naming + mv_set.familiar_weight() * (score - assessment.strongest));
  }
  assessment.score = score + assessment.whole_sample;
}

}  // namespace tailwatch
