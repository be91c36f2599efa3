#include "statistics.hpp"

#include <algorithm>
#include <cmath>

#include "tailwatch/fast_math.hpp"

namespace tailwatch::waveform {
namespace {

#if defined(__SSE2__) || defined(__ARM_NEON)
constexpr std::size_t lane_count = 4;
using Lanes [[gnu::vector_size(lane_count * sizeof(float))]] = float;
Lanes lanes_at(const float* samples) { return Lanes{samples[0], samples[1], samples[2], samples[3]}; }
float total(Lanes lanes) { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]); }
float highest(Lanes lanes) { return std::max({lanes[0], lanes[1], lanes[2], lanes[3]}); }
#else
constexpr std::size_t lane_count = 1;
using Lanes = float;
float lanes_at(const float* samples) { return *samples; }
float total(float lane) { return lane; }
float highest(float lane) { return lane; }
#endif

}  // namespace

Statistics statistics_of(std::span<const float> samples) {
  const auto count = static_cast<float>(samples.size());
  // Gravity, or the middle of an ADC's range, would take most digits of a sum.
  const float offset = samples.front();
  Lanes sums{}, rough_squares{};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < samples.size(); i += lane_count) {
    const Lanes x = lanes_at(&samples[i]) - offset;
    sums += x;
    rough_squares += x * x;
  }
  const float unit = std::sqrt(total(rough_squares));
  if (!is_finite(unit)) return {not_a_number, not_a_number, not_a_number};
  if (unit == 0) return {0, 1, 1};

  // In that unit, no fourth power leaves the range of a float.
  const float mean = offset + total(sums) / count;
  const float scale = 1 / unit;
  Lanes squares{}, fourths{}, largest{};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < samples.size(); i += lane_count) {
    const Lanes x = (lanes_at(&samples[i]) - mean) * scale;
    const Lanes square = x * x;
    squares += square;
    fourths += square * square;
    largest = square > largest ? square : largest;
  }
  const float variance = total(squares) / count;
  const float top = highest(largest);
  return {unit * std::sqrt(top), std::sqrt(top / variance), total(fourths) / count / (variance * variance)};
}

}  // namespace tailwatch::waveform
