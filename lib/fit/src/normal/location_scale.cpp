#include "location_scale.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tailwatch/level.hpp"

namespace tailwatch::fit {
namespace {

constexpr Eigen::Index scale_rows = 8192;
constexpr Eigen::Index scale_values = 1 << 19;
constexpr double light_mean_to_median = 4;
constexpr float light_mean_level = 0.2F;
constexpr float heavy_mean_level = 0.55F;
constexpr double ridge_per_row = 0.005;

float median_in_place(std::vector<float>& values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// The mean of `values` as levels.
float mean_as_level(const std::vector<float>& values, float baseline, float scale) {
  float sum = 0;
  const float inverse = 1 / scale;
  for (const float value : values) sum += compress((value - baseline) * inverse);
  return sum / static_cast<float>(values.size());
}

/// Sets the scale at which these distances from a baseline have the wanted mean level.
void set_scale(Trainer::LocationScale& channel, std::vector<float>& distances, const Shape& shape) {
  std::erase_if(distances, [](float distance) { return !(distance > 0) || !is_finite(distance); });
  const float median = median_in_place(distances);
  // Independent rows are told apart by their distances, so a channel whose tail is light stays linear for
  // longer.
  const double mean =
      std::accumulate(distances.begin(), distances.end(), 0.) / static_cast<double>(distances.size());
  const float wanted = !shape.is_unordered()                  ? mean_level
                       : mean < light_mean_to_median * median ? light_mean_level
                                                              : heavy_mean_level;
  float scale = median / wanted;
  for (int round = 0; round < 8 && scale > 0; ++round) scale *= mean_as_level(distances, 0, scale) / wanted;
  channel.scale = scale > 0 ? std::clamp(scale, 1e-30F, 1e34F) : 0;
  channel.mean_level = scale > 0 ? wanted : mean_level;
}

/// Sets the scales from how far changed values lie from their baselines. With no scales yet, baselines stay
/// put.
void rescale(const Rows& rows, const RowFlags& faulty, const Shape& shape, LocationScales& channels) {
  Replay replay = Replay::of_levels(rows, faulty, shape, channels);
  std::vector<std::vector<float>> distances(channels.size());
  std::vector<float> previous;
  for (const Trainer::LocationScale& channel : channels) previous.push_back(channel.baseline);
  const Eigen::Index stride = (rows.rows() / std::min(scale_rows, scale_values / rows.cols())) | 1;
  replay.run(rows.rows(), [&](Eigen::Index row) {
    if (faulty[static_cast<std::size_t>(row)]) return;
    const bool sampled = row % stride == 0;
    for (std::size_t c = 0; c < channels.size(); ++c) {
      const float value = sample_of(rows, row)[c];
      if (is_missing(value) || value == std::exchange(previous[c], value)) continue;
      if (sampled || distances[c].size() < 16) distances[c].push_back(std::abs(value - replay.baseline(c)));
    }
  });
  for (std::size_t c = 0; c < channels.size(); ++c) set_scale(channels[c], distances[c], shape);
}

Eigen::VectorXf resolutions_of(const Rows& rows, const RowFlags& faulty) {
  Eigen::ArrayXf smallest = Eigen::ArrayXf::Constant(rows.cols(), infinity);
  for (Eigen::Index row = 1; row < rows.rows(); ++row) {
    if (faulty[static_cast<std::size_t>(row)] || faulty[static_cast<std::size_t>(row - 1)]) continue;
    for (Eigen::Index c = 0; c < rows.cols(); ++c) {
      const float change = std::abs(rows(row, c) - rows(row - 1, c));
      if (change > 0 && change < smallest[c]) smallest[c] = change;
    }
  }
  return smallest.isFinite().select(smallest, 0);
}

}  // namespace

LocationScales fit_location_scales(const Rows& rows, const RowFlags& faulty, std::span<const float> origins,
                                   const Shape& shape) {
  const Eigen::VectorXf resolutions = resolutions_of(rows, faulty);
  const auto memory = static_cast<std::size_t>(
      baseline_memory(static_cast<std::uint32_t>(rows.rows()), shape.is_unordered()));
  LocationScales channels;
  std::vector<std::vector<float>> first(shape.channels);
  for (Eigen::Index c = 0; c < rows.cols(); ++c) {
    auto& values = first[static_cast<std::size_t>(c)];
    for (Eigen::Index row = 0; row < rows.rows() && values.size() < memory; ++row) {
      if (is_finite(rows(row, c))) values.push_back(limited(rows(row, c), largest_value));
    }
    channels.push_back({.baseline = median_in_place(values), .scale = 0, .resolution = resolutions[c]});
  }
  rescale(rows, faulty, shape, channels);
  // A baseline comes to rest where the mean level is zero, which for a skewed channel is not the median.
  for (std::size_t c = 0; c < channels.size(); ++c) {
    float& baseline = channels[c].baseline;
    const float scale = channels[c].scale;
    for (int round = 0; round < 4 && scale > 0; ++round)
      baseline += mean_as_level(first[c], baseline, scale) * scale;
  }
  rescale(rows, faulty, shape, channels);
  // A channel that never moved has no scale of its own, and any move is then news.
  for (std::size_t c = 0; c < channels.size(); ++c) {
    if (channels[c].scale == 0 && !first[c].empty())
      channels[c].scale = unmoved_scale(channels[c].baseline + origins[c]);
  }
  return channels;
}

bool resembles_a_series(const Rows& rows) {
  // The runs test: in rows of no order, a value is on its predecessor's side of the median only by chance.
  const Eigen::Index count = std::min(rows.rows(), 2 * scale_rows);
  std::vector<float> values;
  for (Eigen::Index c = 0; c < rows.cols(); ++c) {
    values.clear();
    for (Eigen::Index row = 0; row < count; ++row) {
      if (!is_missing(rows(row, c))) values.push_back(rows(row, c));
    }
    std::vector<float> sorted = values;
    const float median = median_in_place(sorted);
    Eigen::ArrayXf sides(std::ssize(values));
    std::ranges::transform(values, sides.begin(), [median](float x) {
      return x > median ? 1.F : x < median ? -1.F : 0.F;
    });
    const Eigen::Index pairs = sides.size() - 1;
    if (pairs < 16) continue;
    sides -= sides.mean();
    // A channel that mostly rests says little: two of its few moves may be neighbours by luck.
    const float spread = sides.square().sum();
    const float least = std::max(0.1F, 5 / std::sqrt(spread));
    if (std::abs((sides.head(pairs) * sides.tail(pairs)).sum()) > least * spread) return true;
  }
  return false;
}

Eigen::MatrixXf fit_relations(const Eigen::MatrixXd& gram, double count) {
  const Eigen::Index channels = gram.rows();
  // Fewer rows for each weight call for more shrinkage.
  const double ridge = (ridge_per_row * count + static_cast<double>(channels)) * mean_level * mean_level;
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(channels, channels);
  const Eigen::MatrixXd precision = (gram + ridge * identity).llt().solve(identity);
  return (identity - precision * precision.diagonal().cwiseInverse().asDiagonal()).cast<float>();
}

}  // namespace tailwatch::fit
