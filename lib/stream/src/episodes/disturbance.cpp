#include "episodes/disturbance.hpp"

#include <algorithm>

#include "support/saturating.hpp"

namespace tailwatch {
namespace {

/// A disturbance this much rarer than the threshold is severe: one false alarm in eight is.
constexpr float severe_margin = 0.9F;
/// It goes on down to this part under the threshold.
constexpr float hysteresis = 0.4F;
/// It outlasts one quiet sample for each unusual one, more if severe, up to a bound, so as not to chatter.
constexpr std::uint32_t severe_hold = 2;
constexpr std::uint32_t longest_hold = 3;
constexpr std::uint32_t longest_severe_hold = 8;
/// For this long after a severe one, the next must be this much rarer, so that an echo begins none.
constexpr std::uint8_t refractory_samples = 24;
constexpr float refractory_margin = 1.2F;
/// A mild disturbance is learnt if it is no longer than this.
constexpr std::uint32_t learnt_length = 16;
/// More severe disturbances than this within about `rate_memory` samples are how the machine runs.
constexpr float rate_memory = 2048;
constexpr float frequent_rate = 8;
constexpr std::uint32_t settling_length = 128;

}  // namespace

void Disturbance::track(float rarity, float threshold) {
  State& s = *state_;
  const bool handled = s.length != 0 && s.handling != Handling::pending;
  float bar = handled ? threshold * (1 - hysteresis) : threshold;
  if (s.refractory_period != 0) {
    if (s.length == 0) bar += refractory_margin;
    --s.refractory_period;
  }
  if (s.length == 0) {
    if (rarity < bar) return;
    s.severe = 0;
    s.handling = Handling::pending;
  }
  s.quiet = rarity >= bar ? 0 : s.quiet + 1;
  if (s.length != UINT32_MAX) ++s.length;
  if (rarity >= std::max(threshold, rare_threshold) + severe_margin && s.severe == 0) {
    s.severe = 1;
    s.severe_rate += 1;
  }
  if (s.severe != 0) s.refractory_period = refractory_samples;
  const std::uint32_t unusual = s.length - s.quiet;
  const std::uint32_t earned =
      s.severe != 0 ? std::min(unusual + severe_hold, longest_severe_hold) : std::min(unusual, longest_hold);
  if (s.quiet > (handled ? earned : 0)) dismiss();
}

void Disturbance::dismiss() { state_->length = state_->calm = state_->quiet = 0; }

void Disturbance::age(std::uint32_t elapsed) {
  state_->severe_rate *= 1 - static_cast<float>(elapsed) * (1 / rate_memory);
  if (state_->length == 0) state_->calm = saturating_add(state_->calm, elapsed);
}

bool Disturbance::frequent() const { return state_->severe_rate > frequent_rate; }

bool Disturbance::safe_to_learn() const {
  return length() == 0 || (length() <= learnt_length && state_->severe == 0);
}

bool Disturbance::settling() const {
  return state_->handling == Handling::routine
             ? length() != 0
             : length() >= settling_length && state_->handling == Handling::acknowledged;
}

}  // namespace tailwatch
