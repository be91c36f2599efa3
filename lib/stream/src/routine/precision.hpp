#pragma once

#include <cstddef>
#include <cstdint>

#include "support/memory.hpp"

namespace tailwatch {

/// The inverse of the channels' covariance, kept by the Sherman-Morrison formula. It holds the least-squares
/// regression of each channel on all the others, which is exact however alike those are.
class Precision {
 public:
  Precision(Arena& state, Arena& scratch, std::size_t channels);

  /// Makes a channel unrelated to the others. Every channel needs this at first.
  void forget(std::size_t c);
  /// Gives a channel's distance from its baseline, for the next `update`.
  void set_level(std::size_t c, float level) { levels_[c] = units_[c] > 0 ? level / units_[c] : 0; }
  /// Works out the residuals, and learns the levels with the weight `rate`. Channels for which `left_out` is
  /// not 0 predict nothing and teach nothing. `now` counts blocks.
  void update(const float* left_out, std::uint32_t now, float rate);
  /// Each channel needs this in its turn, with the size of its usual level.
  void maintain(std::size_t c, float deviation, float rate);

  /// Takes what is known of fewer channels, which are its first.
  void extend(const Precision& narrower);

  /// In the sensor's units.
  [[nodiscard]] float residual(std::size_t c) const { return residuals_[c] * units_[c]; }
  /// The squared partial correlation of two channels.
  [[nodiscard]] float dependence(std::size_t a, std::size_t b) const {
    return at(a, b) * at(a, b) / (at(a, a) * at(b, b));
  }

 private:
  [[nodiscard]] float& at(std::size_t row, std::size_t column) const {
    return matrix_[row * channels_ + column];
  }
  [[nodiscard]] bool is_sound(std::size_t c) const;
  void add_row(std::size_t row, float factor);
  /// Takes `factor` times the outer product of `products_` off the matrix, and multiplies that by `growth`.
  void downdate(float factor, float growth);

  float* matrix_;
  float* units_;     ///< What a channel's levels are divided by; 0 until it has moved.
  float* levels_;    ///< In those units.
  float* products_;  ///< The matrix times the levels.
  float* residuals_;
  std::size_t channels_;
};

}  // namespace tailwatch
