#include "routine/response.hpp"

#include <numeric>

#include "routine/residual.hpp"
#include "support/saturating.hpp"

namespace tailwatch {
namespace {

/// Blocks that a response must have seen to predict anything, and the most that it remembers.
constexpr std::uint32_t fewest_for_lags = 32;
constexpr std::uint32_t response_memory = 4096;
/// The lags are much alike, and this keeps their weights small.
constexpr float lag_ridge = 5e-4F;

}  // namespace

float Response::predict(const Lags& lags) const {
  return std::inner_product(weights_.begin(), weights_.end(), lags.levels.begin(), 0.F);
}

void Response::learn(float target, const Lags& lags) {
  age_ = saturating_add(age_, 1);
  const float weight = weight_in_mean(age_ / 2 + 1, response_memory);
  for (std::size_t i = 0; i < Lags::count; ++i) {
    products_[i] += (target * lags.levels[i] - products_[i]) * weight;
    // One Gauss-Seidel sweep for each block keeps up with the solution.
    float rest = products_[i];
    for (std::size_t j = 0; j < Lags::count; ++j) {
      gram_[i][j] += (lags.levels[i] * lags.levels[j] - gram_[i][j]) * weight;
      if (j != i) rest -= gram_[i][j] * weights_[j];
    }
    if (age_ > fewest_for_lags && gram_[i][i] > 0) weights_[i] = rest / (gram_[i][i] * (1 + lag_ridge));
  }
}

}  // namespace tailwatch
