#include "support_scales.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sorting.hpp"
#include "tailwatch/fit/classes.hpp"

namespace tailwatch::fit {
namespace {

/// Training's positions lie from 0 to this, so that an Entry holds any centre and twice that range as noise.
constexpr float position_range = std::numeric_limits<std::int16_t>::max();
constexpr float most_noise = std::numeric_limits<std::uint16_t>::max();

/// One channel's values in each class, rising, without the missing ones.
using ClassValues = std::vector<Eigen::ArrayXf>;

ClassValues class_values(std::span<const Rows> classes, Eigen::Index channel) {
  // Enough to know a variance within a twentieth.
  constexpr Eigen::Index most = 1000;
  ClassValues values;
  for (const Rows& rows : classes) {
    const Eigen::ArrayXf sorted = sorted_values(rows.col(channel));
    const Eigen::Index count = std::min(sorted.size(), most);
    if (count == 0) continue;
    values.emplace_back(Eigen::ArrayXf::NullaryExpr(count, [&](Eigen::Index i) {
      return sorted[i * (sorted.size() - 1) / std::max<Eigen::Index>(count - 1, 1)];
    }));
  }
  return values;
}

Eigen::ArrayXf positions_on(const Support::Channel& channel, const Eigen::ArrayXf& values) {
  return values.unaryExpr([&](float value) { return channel.position(value); });
}

double variance_of(const Eigen::ArrayXf& values) {
  return (values.cast<double>() - values.cast<double>().mean()).square().mean();
}

/// Up to a constant, if each class is normal on the scale with this bend.
double bend_likelihood(const ClassValues& classes, float bend) {
  const Support::Channel channel{0, bend, 0, 1, {}, 0};
  double likelihood = 0;
  for (const Eigen::ArrayXf& values : classes) {
    if (values.minCoeff() == values.maxCoeff()) continue;
    const double variance = variance_of(positions_on(channel, values));
    if (!(variance > 0)) return -INFINITY;
    likelihood -= static_cast<double>(values.size()) * std::log(variance) / 2 +
                  values.unaryExpr([&](float value) { return channel.slope_at(value); }).log().sum();
  }
  return likelihood;
}

/// Energies and other skewed values are compared by ratio. On a linear scale, a loud class's noise would
/// reach down over every quieter one.
float likeliest_bend(const ClassValues& classes) {
  // Chance gives a linear channel this much in about one fit in a thousand.
  constexpr double least_gain = 5;
  // The likelihood changes slowly with the bend, so coarse steps do; twelve span a float's precision.
  constexpr float step = 4;
  constexpr int most_steps = 12;
  float top = 0;
  float bottom = INFINITY;
  for (const Eigen::ArrayXf& values : classes) {
    top = std::max(top, values.abs().maxCoeff());
    bottom = std::min(bottom, (values == 0).select(bottom, values.abs()).minCoeff());
  }
  float best = 0;
  double best_likelihood = bend_likelihood(classes, 0) + least_gain;
  for (int i = 0; i < most_steps; ++i) {
    const float bend = static_cast<float>(std::pow(step, i)) * (1 / top);
    // Once the smallest value reaches the logarithmic part, more bend only moves the zeros away.
    if (!(bend * bottom <= 1)) break;
    const double likelihood = bend_likelihood(classes, bend);
    if (likelihood < best_likelihood - 2 * least_gain) break;  // Well past the peak.
    if (likelihood > best_likelihood) {
      best_likelihood = likelihood;
      best = bend;
    }
  }
  return best;
}

/// The positions of all classes' values, rising, each once.
std::vector<float> distinct_positions(const Support::Channel& channel, const ClassValues& classes) {
  std::vector<float> positions;
  for (const Eigen::ArrayXf& values : classes) positions.append_range(positions_on(channel, values));
  std::ranges::sort(positions);
  positions.erase(std::ranges::unique(positions).begin(), positions.end());
  return positions;
}

/// 0 if no class shows any.
float quietest_variance(const Support::Channel& channel, const ClassValues& classes) {
  // Fewer values may lie close together by chance.
  constexpr Eigen::Index fewest = 8;
  double least = 0;
  for (const Eigen::ArrayXf& values : classes) {
    const double variance = values.size() < fewest ? 0 : variance_of(positions_on(channel, values));
    if (variance > 0 && (least == 0 || variance < least)) least = variance;
  }
  return static_cast<float>(least);
}

}  // namespace

Moments Moments::widened(const Eigen::ArrayXf& variance) const {
  return {centre, (noise.square() + variance).sqrt().round().min(most_noise)};
}

Eigen::MatrixXf Moments::standard_scores(const Positions& positions) const {
  return positions.isNaN().select(0,
                                  (positions.rowwise() - centre.transpose()).rowwise() / noise.transpose());
}

SupportScales::SupportScales(std::span<const Rows> classes)
    : prior_variance_(classes.front().cols()), rounding_variance_(classes.front().cols()) {
  for (Eigen::Index j = 0; j < prior_variance_.size(); ++j) {
    const ClassValues values = class_values(classes, j);
    Support::Channel channel{0, likeliest_bend(values), 0, 1, {}, 0};
    const std::vector<float> distinct = distinct_positions(channel, values);
    // A channel that never moved is measured by its own unit.
    const bool moves = !distinct.empty() && distinct.back() - distinct.front() > 1e-30F;
    const float range = moves ? distinct.back() - distinct.front() : 1;
    float step = range;
    for (std::size_t i = 1; moves && i < distinct.size(); ++i)
      step = std::min(step, distinct[i] - distinct[i - 1]);
    channel.offset = distinct.empty() ? 0 : distinct.front();
    channel.gain = position_range / range;
    channels_.push_back(channel);
    prior_variance_[j] = quietest_variance(channel, values);
    // That of a uniform law as wide as the step.
    rounding_variance_[j] = step * channel.gain * (step * channel.gain) / 12;
  }
}

Positions SupportScales::positions(const Rows& rows) const {
  Positions positions(rows.rows(), rows.cols());
  for (Eigen::Index j = 0; j < rows.cols(); ++j)
    positions.col(j) = positions_on(channels_[static_cast<std::size_t>(j)], rows.col(j));
  return positions;
}

Moments SupportScales::moments(const Positions& positions) const {
  // The prior counts as this many rows: it decides for a class of one, and hardly matters from ten.
  constexpr float prior_rows = 2;
  Moments moments{Eigen::ArrayXf::Zero(positions.cols()),
                  Eigen::ArrayXf::Constant(positions.cols(), most_noise)};
  for (Eigen::Index j = 0; j < positions.cols(); ++j) {
    const auto column = positions.col(j);
    const auto count = static_cast<float>(column.size() - column.isNaN().count());
    if (count == 0) continue;
    const float centre = column.isNaN().select(0, column).sum() / count;
    const float squares = column.isNaN().select(0, column - centre).square().sum();
    const float variance = (squares + prior_rows * prior_variance_[j]) / (count - 1 + prior_rows);
    moments.centre[j] = std::clamp(std::round(centre), 0.0F, position_range);
    moments.noise[j] = std::clamp(std::ceil(std::sqrt(variance + rounding_variance_[j])), 1.0F, most_noise);
  }
  return moments;
}

Eigen::ArrayXf variance_between_blocks(const Positions& positions) {
  // Few, so that noise averages out within each.
  constexpr Eigen::Index blocks = 4;
  return Eigen::ArrayXf::NullaryExpr(positions.cols(), [&](Eigen::Index j) {
    const Eigen::ArrayXf values = positions.col(j)(places_where(!positions.col(j).isNaN()));
    const Eigen::Index size = values.size() / blocks;
    if (size == 0) return 0.0F;
    return static_cast<float>(
        variance_of(Eigen::ArrayXXf::Map(values.data(), size, blocks).colwise().mean()));
  });
}

}  // namespace tailwatch::fit
