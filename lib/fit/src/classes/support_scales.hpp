#pragma once

#include <vector>

#include "tailwatch/fit/rows.hpp"
#include "tailwatch/support.hpp"

namespace tailwatch::fit {

/// Rows on the scales of a Support's channels, with NaN for a missing value.
using Positions = Eigen::ArrayXXf;

struct Moments {
  Eigen::ArrayXf centre;
  Eigen::ArrayXf noise;  ///< Whole, positive, and within a Support::Entry.

  [[nodiscard]] Moments widened(const Eigen::ArrayXf& variance) const;
  /// 0 for a missing value.
  [[nodiscard]] Eigen::MatrixXf standard_scores(const Positions& positions) const;
};

/// The scale on which each channel is nearest to normal within the classes, and what is known of its noise.
class SupportScales {
 public:
  /// From the rows of each class, which are finite or missing. Origins and predictors are left at 0.
  explicit SupportScales(std::span<const Rows> classes);

  [[nodiscard]] const std::vector<Support::Channel>& channels() const { return channels_; }
  [[nodiscard]] Positions positions(const Rows& rows) const;
  /// There is some noise, however few or alike the rows are.
  [[nodiscard]] Moments moments(const Positions& positions) const;

 private:
  std::vector<Support::Channel> channels_;
  Eigen::ArrayXf prior_variance_;     ///< That of the quietest class.
  Eigen::ArrayXf rounding_variance_;  ///< From the step between a channel's values.
};

/// Of each channel's mean, between consecutive blocks of the rows.
Eigen::ArrayXf variance_between_blocks(const Positions& positions);

}  // namespace tailwatch::fit
