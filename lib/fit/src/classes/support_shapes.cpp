#include "support_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tailwatch/fit/classes.hpp"

namespace tailwatch::fit {
namespace {

/// The share of a channel's variance that is never taken as explained. A channel that is computed from others
/// would otherwise be judged by its rounding errors. It also keeps a channel's own weight within an Entry.
constexpr float unexplained_variance = 0.02F;

/// Takes out of a covariance matrix what one of its channels explains.
void condition_on(Eigen::MatrixXf& covariance, Eigen::Index channel) {
  const Eigen::VectorXf column = covariance.col(channel);
  covariance -= column * column.transpose() / column[channel];
}

/// For the last of these channels, one at a time, while each explains more than chance would in `rows` rows.
std::array<std::uint8_t, Support::max_predictors> predictor_lags(Eigen::MatrixXf covariance, float rows) {
  // Chance gives an unrelated channel this chi-square about once in a thousand tries.
  constexpr float least_evidence = 11;
  const Eigen::Index own = covariance.rows() - 1;
  std::array<std::uint8_t, Support::max_predictors> lags{};
  for (std::uint8_t& lag : lags) {
    if (own == 0) break;
    // A predictor that is already taken has no variance left.
    const Eigen::ArrayXf explained = covariance.col(own).head(own).array().square() /
                                     covariance.diagonal().head(own).array().max(unexplained_variance);
    Eigen::Index best = 0;
    if (!(rows * explained.maxCoeff(&best) > least_evidence * covariance(own, own))) break;
    lag = static_cast<std::uint8_t>(own - best);
    condition_on(covariance, best);
  }
  return lags;
}

/// The weights that give the first of these channels a residual of variance 1.
std::array<std::int8_t, 1 + Support::max_predictors> residual_weights(const Eigen::MatrixXf& covariance) {
  constexpr float largest_level = std::numeric_limits<std::int8_t>::max();
  // They are a row of the inverse matrix, which this sweep builds while it conditions on each predictor.
  Eigen::MatrixXf rest = covariance;
  Eigen::MatrixXf weights = Eigen::MatrixXf::Identity(rest.rows(), rest.cols());
  for (Eigen::Index p = 1; p < rest.rows(); ++p) {
    const Eigen::RowVectorXf predictor = weights.row(p) / rest(p, p);
    weights -= rest.col(p) * predictor;
    condition_on(rest, p);
  }
  Eigen::ArrayXf levels = weights.row(0).transpose() / (std::sqrt(rest(0, 0)) * Support::Entry::weight_unit);
  levels *= std::min(1.0F, largest_level / levels.abs().maxCoeff());
  std::array<std::int8_t, 1 + Support::max_predictors> rounded{};
  std::ranges::transform(levels, rounded.begin(),
                         [](float level) { return static_cast<std::int8_t>(std::lround(level)); });
  return rounded;
}

/// Standard scores have a variance of 1, or less where the noise has been raised or values are missing.
void set_own_variances(Eigen::MatrixXf& covariance) {
  covariance.diagonal() = covariance.diagonal().array().max(1) + unexplained_variance;
}

}  // namespace

ShapeFitter::ShapeFitter(const SupportScales& scales, std::span<const Cluster> clusters,
                         const Eigen::VectorXf& origin)
    : scales_(scales),
      channels_(scales.channels()),
      pooled_(Eigen::MatrixXf::Zero(origin.size(), origin.size())) {
  float rows = 0;
  for (const Cluster& cluster : clusters) {
    const Eigen::MatrixXf scores = scales.moments(cluster.positions).standard_scores(cluster.positions);
    pooled_.noalias() += scores.transpose() * scores;
    rows += static_cast<float>(scores.rows());
  }
  pooled_ /= rows;
  for (Eigen::Index j = 0; j < origin.size(); ++j) {
    const Eigen::Index size = std::min<Eigen::Index>(j + 1, Support::window);
    Eigen::MatrixXf covariance = pooled_.block(j + 1 - size, j + 1 - size, size, size);
    set_own_variances(covariance);
    Support::Channel& channel = channels_[static_cast<std::size_t>(j)];
    channel.origin = origin[j];
    channel.lags = predictor_lags(std::move(covariance), rows);
  }
}

std::vector<Support::Entry> ShapeFitter::entries(const Positions& positions,
                                                 const Eigen::ArrayXf& drift_variance) const {
  // The pooled correlations count as this many rows, about the fewest that show a correlation of their own.
  constexpr float pooled_rows = 20;
  const Moments moments = scales_.moments(positions).widened(drift_variance);
  const Eigen::MatrixXf scores = moments.standard_scores(positions);
  std::vector<Support::Entry> entries;
  for (Eigen::Index j = 0; j < scores.cols(); ++j) {
    Places used{j};
    for (const std::uint8_t lag : channels_[static_cast<std::size_t>(j)].lags) {
      if (lag != 0) used.push_back(j - lag);
    }
    const Eigen::MatrixXf own = scores(Eigen::all, used);
    Eigen::MatrixXf covariance = (own.transpose().lazyProduct(own) + pooled_rows * pooled_(used, used)) /
                                 (static_cast<float>(own.rows()) + pooled_rows);
    set_own_variances(covariance);
    entries.push_back({static_cast<std::int16_t>(moments.centre[j]),
                       static_cast<std::uint16_t>(moments.noise[j]), residual_weights(covariance)});
  }
  return entries;
}

}  // namespace tailwatch::fit
