#pragma once

#include <algorithm>
#include <span>

#include "tailwatch/fast_math.hpp"
#include "tailwatch/stages.hpp"

namespace tailwatch {

/// The class with the largest log-odds, and its probability. There is at least one.
inline Label most_likely(std::span<const float> logits) {
  const auto best = std::max_element(logits.begin(), logits.end());
  if (!is_finite(*best)) return {Label::unknown};
  float sum = 0;
  for (const float logit : logits) sum += fast_exp2((logit - *best) * log2_of_e);
  return {static_cast<std::int16_t>(best - logits.begin()), 0, 1 / sum};
}

}  // namespace tailwatch
