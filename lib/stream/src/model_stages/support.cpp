#include "tailwatch/support.hpp"

#include <algorithm>
#include <cmath>

#include "tailwatch/fast_math.hpp"

namespace tailwatch {
namespace {

/// Standard scores are cut to this, so that the squares of a thousand residuals have a finite sum.
constexpr float largest_standard_score = 1e15F;

/// At most 1 within the component.
float share_of_limit(const Support::Component& component, const Support::Distance& distance) {
  return std::max(distance.squared_length / component.limit.squared_length,
                  distance.squared_peak / component.limit.squared_peak);
}

bool is_on_ray(const Support::Component& component, const Support::Shape& shape,
               std::span<const float> sample) {
  if (!(component.ray_share > 0)) return false;
  const Support::Bearing bearing = shape.bearing(sample);
  if (!(bearing.size > 0 && bearing.squared_cosine >= component.least_squared_cosine)) return false;
  // The limit has a margin for drift, which does not grow with the event. Its noise may.
  const float scale = 1 / bearing.size;
  const float allowed = std::max(component.ray_share, std::min(scale * scale, 1.0F));
  return share_of_limit(component, shape.distance(sample, scale)) <= allowed;
}

/// Calls `visit` with each component and its shape until it returns true, and says whether it did.
template <class Visit>
bool any_component(Table table, Visit visit) {
  TableReader reader(table);
  const auto header = reader.value<Support::Header>();
  const auto channels = reader.take<Support::Channel>(header.channels);
  for (std::size_t i = 0; i < header.components; ++i) {
    const auto component = reader.value<Support::Component>();
    if (visit(component, Support::Shape{channels, reader.take<Support::Entry>(header.channels)})) return true;
  }
  return false;
}

}  // namespace

float Support::Channel::position(float value) const {
  if (bend > 0 && !is_missing(value)) {
    const float size = fast_log2(1 + std::fabs(value) * bend);
    value = value < 0 ? -size : size;
  }
  return (value - offset) * gain;
}

float Support::Channel::value_at(float position) const {
  const float bent = position / gain + offset;
  if (!(bend > 0)) return bent;
  const float size = (fast_exp2(std::fabs(bent)) - 1) / bend;
  return bent < 0 ? -size : size;
}

float Support::Channel::slope_at(float value) const {
  return (bend > 0 ? (1 / bend + std::fabs(value)) / log2_of_e : 1) / gain;
}

Support::Distance Support::Shape::distance(std::span<const float> sample, float scale) const {
  std::array<float, window> scores;
  Distance distance{};
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const Channel& channel = channels[i];
    const Entry& entry = entries[i];
    const float value = scale == 1 ? sample[i] : channel.origin + scale * (sample[i] - channel.origin);
    const float offset = channel.position(value) - static_cast<float>(entry.centre);
    const float score = limited(offset / static_cast<float>(entry.noise), largest_standard_score);
    scores[i % window] = score;
    if (is_missing(score)) continue;
    float sum = static_cast<float>(entry.weights[0]) * score;
    for (std::size_t p = 0; p < max_predictors && channel.lags[p] != 0; ++p)
      sum += static_cast<float>(entry.weights[1 + p]) * scores[(i - channel.lags[p]) % window];
    // With a predictor missing, the channel is judged alone.
    const float residual = is_missing(sum) ? score : sum * Entry::weight_unit;
    distance.squared_length += residual * residual;
    distance.squared_peak = std::max(distance.squared_peak, residual * residual);
  }
  return distance;
}

Support::Bearing Support::Shape::bearing(std::span<const float> sample) const {
  float product = 0;
  float squared_ray = 0;
  float squared_offset = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if (is_missing(sample[i])) continue;
    const Channel& channel = channels[i];
    const float centre = channel.value_at(static_cast<float>(entries[i].centre));
    const float inverse_noise = 1 / (static_cast<float>(entries[i].noise) * channel.slope_at(centre));
    const float ray = (centre - channel.origin) * inverse_noise;
    const float offset = limited((sample[i] - channel.origin) * inverse_noise, largest_standard_score);
    product += ray * offset;
    squared_ray += ray * ray;
    squared_offset += offset * offset;
  }
  const float size = product / squared_ray;
  return {size, size * (product / squared_offset)};
}

Status Support::open(Table table, std::size_t channels, std::size_t classes) {
  table_ = {};
  if (table.empty()) return Status::ok;
  TableReader reader(table);
  const auto header = reader.value<Header>();
  bool valid = header.channels == channels && header.components > 0;
  std::size_t before = 0;
  for (const Channel& channel : reader.take<Channel>(channels)) {
    for (const std::uint8_t lag : channel.lags) valid = valid && lag <= before && lag < window;
    ++before;
  }
  for (std::size_t i = 0; valid && i < header.components; ++i) {
    const auto component = reader.value<Component>();
    valid = component.id >= Component::any_class && component.id < static_cast<std::int32_t>(classes) &&
            component.limit.squared_length > 0 && component.limit.squared_peak > 0;
    for (const Entry& entry : reader.take<Entry>(channels)) valid = valid && entry.noise != 0;
  }
  if (!valid || !reader.finished()) return Status::invalid;
  table_ = table;
  return Status::ok;
}

Label Support::review(Label label, std::span<const float> sample) const {
  if (table_.empty()) return label;
  const auto is_own = [&](const Component& component) {
    return component.id == label.id || component.id == Component::any_class;
  };
  const bool believed = any_component(table_, [&](const Component& component, const Shape& shape) {
    return is_own(component) &&
           (share_of_limit(component, shape.distance(sample)) <= 1 || is_on_ray(component, shape, sample));
  });
  if (believed) return label;

  // Rays are not followed here: those of weak faults are wide, and would claim new faults on no other
  // evidence.
  Label best{Label::unknown, label.extreme};
  float least_share = 1;
  any_component(table_, [&](const Component& component, const Shape& shape) {
    if (is_own(component)) return false;
    const float share = share_of_limit(component, shape.distance(sample));
    if (share <= least_share) {
      least_share = share;
      best = {static_cast<std::int16_t>(component.id), label.extreme, overruled_confidence};
    }
    return false;
  });
  return best;
}

}  // namespace tailwatch
