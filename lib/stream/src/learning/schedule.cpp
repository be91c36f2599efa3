#include "learning/schedule.hpp"

#include <algorithm>

namespace tailwatch {
namespace {

constexpr std::uint32_t longest_stride = 32;

}  // namespace

bool Schedule::valid(Table section) {
  const auto state = TableReader(section).value<State>();
  return state.sampler.gap - 1 < 2 * longest_stride && state.sampler.countdown <= 2 * longest_stride &&
         state.age <= oldest;
}

void Schedule::plan(std::uint32_t baseline_age) {
  ++state_->ticks;
  state_->sampler.schedule(young() ? 1 : std::clamp<std::uint32_t>(baseline_age / 64, 1, longest_stride));
}

void Schedule::grow(std::uint32_t elapsed) { state_->age = std::min(state_->age + elapsed, oldest); }

}  // namespace tailwatch
