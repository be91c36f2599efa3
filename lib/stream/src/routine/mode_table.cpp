#include "routine/mode_table.hpp"

#include <cmath>

#include "tailwatch/fast_math.hpp"

namespace tailwatch {
namespace {

/// Blocks that a mode must have seen to expect anything, and the most that it remembers.
constexpr std::uint16_t fewest_in_mode = 16;
constexpr std::uint32_t mode_memory = 1024;
/// Each mode gets this part of the variance of them all, and more while it is new.
constexpr float shared_mode_variance = 0.1F;
/// A block teaches no more than if it were this many spreads out.
constexpr float most_taught = 5;
/// In deviations of the source, so that the modes span nearly five.
constexpr float mode_width = 0.4F;
/// Blocks that the whole table must have seen, and the most that its variance remembers.
constexpr std::uint16_t fewest_in_table = 64;
constexpr std::uint32_t table_memory = 4096;

}  // namespace

bool ModeTable::follow(std::size_t c, float baseline, float deviation) {
  const bool fresh = c != source();
  const float width = mode_width * deviation;
  if (!fresh && width <= 2 * width_ && 2 * width >= width_) return false;
  *this = {};
  source_ = static_cast<std::uint16_t>(c + 1);
  width_ = width;
  centre_ = baseline;
  return fresh;
}

std::size_t ModeTable::place_of(float mode) {
  return mode > 0 ? static_cast<std::size_t>(std::min(mode, modes - 1.F)) : 0;
}

Residual ModeTable::compare(float mode, float x, float least_spread) const {
  const std::size_t place = place_of(mode);
  if (visits_[place] < fewest_in_mode || age_ < fewest_in_table) return {.mode = mode};
  const float shared = shared_mode_variance + fewest_in_mode / static_cast<float>(visits_[place]);
  return {x - offset_ - modes_[place].mean,
          std::sqrt(modes_[place].variance + shared * variance_ + least_spread * least_spread), mode};
}

float ModeTable::learn(float x, const Residual& residual) {
  const std::size_t place = place_of(residual.mode);
  Mode& known = modes_[place];
  if (age_ == 0) offset_ = x;
  if (visits_[place] == 0) known.mean = x - offset_;
  if (age_ != UINT16_MAX) ++age_;
  if (visits_[place] != UINT16_MAX) ++visits_[place];
  const float offset = x - offset_ - known.mean;
  const float taught = residual.spread > 0 ? limited(offset, most_taught * residual.spread) : offset;
  // The first blocks were measured against a poor expectation, and soon count for little.
  const float weight = weight_in_mean(visits_[place] / 2U + 1, mode_memory);
  known.mean += taught * weight;
  known.variance += (taught * taught - known.variance) * weight;
  variance_ += (taught * taught - variance_) * weight_in_mean(age_ / 2U + 1, table_memory);
  return offset - taught;
}

}  // namespace tailwatch
