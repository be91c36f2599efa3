#include "routine/threshold.hpp"

namespace tailwatch {
namespace {

/// Nats that a page needs beyond the false-alarm interval, since hundreds of features have a chance.
constexpr float multiplicity = 6.25F;
/// The third peak raises the threshold by at most this, so that a few past faults do not hide the next. With
/// a model the peaks are mostly those of healthy training.
constexpr float most_raised = 3;
constexpr float most_raised_fitted = 6;
/// More peaks than this, and one more for every two intervals, are not faults. They raise it without bound.
constexpr std::size_t most_faults = 6;
/// Peaks within about an hour are one.
constexpr Separation score_separation{60, 0};

}  // namespace

float PageThreshold::at(std::uint32_t now, const Pace& pace, bool fitted) const {
  const float most = multiplicity + (fitted ? most_raised_fitted : most_raised);
  float nats = now < pace.maturity() ? most : std::clamp(peaks_.third() - 1, multiplicity, most);
  if (const float intervals = static_cast<float>(std::min(now, pace.peak_memory)) / pace.interval;
      intervals >= 1)
    nats = std::max(nats, peaks_[most_faults + static_cast<std::size_t>(intervals / 2)] - 1);
  return fast_ln(pace.interval) + nats;
}

void PageThreshold::learn(float score, std::uint32_t now, const Pace& pace) {
  const auto seen = static_cast<float>(std::min(now, pace.peak_memory));
  peaks_.take(score < 0 ? 0 : 1 + score - fast_ln(seen * (1.F / 3)), now, score_separation);
  peaks_.expire(now, std::min(pace.peak_memory, without_youth(now)), Refill::nothing);
}

}  // namespace tailwatch
