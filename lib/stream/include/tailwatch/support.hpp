#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "tailwatch/stages.hpp"
#include "tailwatch/status.hpp"
#include "tailwatch/table.hpp"

namespace tailwatch {

/// Where the rows of each class lay in training. A learner names every sample, however unlike its examples;
/// this says whether the name can be believed. A class is a few components, each a centre with noise around
/// it. A fault's component also holds the same event at other sizes, on the ray from the origin.
///
/// It is a view of a table: a Header, each Channel, then each Component followed by an Entry for each
/// channel.
class Support {
 public:
  /// Three express a difference of two channels, such as a crest factor in decibels, and a level beside it.
  static constexpr std::size_t max_predictors = 3;
  /// A predictor is less than this many channels before its own, which bounds the stack.
  static constexpr std::size_t window = 64;

  struct Header {
    std::uint16_t channels;
    std::uint16_t components;
  };

  /// Gives a value its position: on a scale that is linear near zero and logarithmic beyond `1 / bend`.
  struct Channel {
    float origin;  ///< The value when there is no fault.
    float bend;    ///< 0 for a linear scale.
    float offset;
    float gain;
    std::array<std::uint8_t, max_predictors> lags;  ///< How many channels back each predictor is; 0 for none.
    std::uint8_t padding;

    [[nodiscard]] float position(float value) const;
    [[nodiscard]] float value_at(float position) const;
    /// The change in value for each unit of position.
    [[nodiscard]] float slope_at(float value) const;
  };

  /// Of a sample from a centre. Each channel's residual is what its predictors leave unexplained, in units of
  /// its noise.
  struct Distance {
    float squared_length;  ///< The sum of the squared residuals.
    float squared_peak;    ///< The largest of them, which many quiet channels would hide in the sum.
  };

  struct Component {
    static constexpr std::int32_t any_class = -1;

    std::int32_t id;
    Distance limit;
    /// The share of `limit` that is left for an event of another size, once it is brought to this one. 0 if
    /// the component has no ray.
    float ray_share;
    float least_squared_cosine;  ///< Between such an event and the ray.
  };

  struct Entry {
    static constexpr float weight_unit = 1.0F / 16;

    std::int16_t centre;  ///< A position.
    std::uint16_t noise;  ///< The standard deviation of the positions; never 0.
    /// The residual is a weighted sum of standard scores: the channel's own, then those of its predictors.
    std::array<std::int8_t, 1 + max_predictors> weights;
  };

  /// Where a sample lies beside the ray from the origin through a centre.
  struct Bearing {
    float size;  ///< 0 at the origin and 1 at the centre.
    float squared_cosine;
  };

  /// The measures of one component. Missing values are left out.
  struct Shape {
    std::span<const Channel> channels;
    std::span<const Entry> entries;

    /// Of the sample after its offset from the origin is multiplied by `scale`.
    [[nodiscard]] Distance distance(std::span<const float> sample, float scale = 1) const;
    [[nodiscard]] Bearing bearing(std::span<const float> sample) const;
  };

  /// The confidence in a class that the learner did not choose.
  static constexpr float overruled_confidence = 0.5F;

  /// An empty table is accepted, and holds every sample.
  Status open(Table table, std::size_t channels, std::size_t classes);

  /// The learner's `label`, if its class holds the sample. Otherwise the class that holds it best, or
  /// `unknown`. Needs as many values as it was opened for.
  [[nodiscard]] Label review(Label label, std::span<const float> sample) const;

 private:
  Table table_;
};

}  // namespace tailwatch
