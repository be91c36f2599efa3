#pragma once

#include "support_clusters.hpp"

namespace tailwatch::fit {

/// Predicts each channel's noise from that of a few before it. This keeps most of what a covariance matrix
/// would say, in space and time that grow only as the number of channels.
class ShapeFitter {
 public:
  /// Chooses predictors that suit all the clusters. `scales` must outlive it.
  ShapeFitter(const SupportScales& scales, std::span<const Cluster> clusters, const Eigen::VectorXf& origin);

  [[nodiscard]] std::span<const Support::Channel> channels() const { return channels_; }
  [[nodiscard]] std::vector<Support::Entry> entries(const Positions& positions,
                                                    const Eigen::ArrayXf& drift_variance) const;

 private:
  const SupportScales& scales_;
  std::vector<Support::Channel> channels_;
  Eigen::MatrixXf pooled_;  ///< The correlations within clusters.
};

}  // namespace tailwatch::fit
