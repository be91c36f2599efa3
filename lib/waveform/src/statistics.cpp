#include "statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tailwatch/fast_math.hpp"

namespace tailwatch::waveform {
namespace {

/// Sums are kept in lanes, which a desktop adds as vectors and a microcontroller holds in registers. Both get
/// the same bits.
using Lanes = std::array<float, 4>;

float total(const Lanes& lanes) { return std::accumulate(lanes.begin(), lanes.end(), 0.F); }

}  // namespace

Statistics statistics_of(std::span<const float> samples) {
  const auto count = static_cast<float>(samples.size());
  // Gravity, or the middle of an ADC's range, would take most digits of a sum.
  const float offset = samples.front();
  Lanes sums{}, highs{}, lows{};
  for (std::size_t i = 0; i < samples.size(); i += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) {
      const float x = samples[i + lane] - offset;
      sums[lane] += x;
      highs[lane] = is_above(highs[lane], x) ? highs[lane] : x;
      lows[lane] = is_above(x, lows[lane]) ? lows[lane] : x;
    }
  }
  const float shift = total(sums) / count;
  if (!is_finite(shift)) return {not_a_number, not_a_number, not_a_number};
  const float peak = std::max(std::ranges::max(highs) - shift, shift - std::ranges::min(lows));
  if (peak < 1e-30F) return {0, 1, 1};

  // In units of the peak, so that no fourth power leaves the range of a float.
  const float mean = offset + shift;
  const float scale = 1 / peak;
  Lanes squares{}, fourths{};
  for (std::size_t i = 0; i < samples.size(); i += squares.size()) {
    for (std::size_t lane = 0; lane < squares.size(); ++lane) {
      const float x = (samples[i + lane] - mean) * scale;
      squares[lane] += x * x;
      fourths[lane] += (x * x) * (x * x);
    }
  }
  const float variance = total(squares) / count;
  return {peak, 1 / std::sqrt(variance), total(fourths) / count / (variance * variance)};
}

}  // namespace tailwatch::waveform
