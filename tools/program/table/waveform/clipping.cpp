#include "table/waveform/clipping.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <vector>

namespace tailwatch::table {
namespace {

/// Fewer samples at one value may be chance.
constexpr int fewest_piled = 6;
/// The pile is compared with this many of the next highest values.
constexpr std::size_t neighbours = 4;

/// `sign` turns the lowest value into the highest.
bool piles_up(std::span<const float> window, float limit, float sign) {
  // An int, so that the loop is vectorised.
  int piled = 0;
  for (const float value : window) piled += value == limit ? 1 : 0;
  if (piled < fewest_piled) return false;
  // A coarse sensor, or a tone that repeats exactly, has as many samples at the values under its highest.
  std::vector<float> under;
  for (const float value : window) {
    if (value != limit) under.push_back(sign * value);
  }
  std::ranges::sort(under, std::greater{});
  auto end = under.begin();
  for (std::size_t i = 0; i < neighbours; ++i) {
    if (end == under.end()) return false;
    end = std::upper_bound(end, under.end(), *end, std::greater{});
  }
  return end - under.begin() <= piled;
}

}  // namespace

bool is_clipped(std::span<const float> window) {
  const auto values = Eigen::ArrayXf::Map(window.data(), std::ssize(window));
  return piles_up(window, values.maxCoeff(), 1) || piles_up(window, values.minCoeff(), -1);
}

}  // namespace tailwatch::table
