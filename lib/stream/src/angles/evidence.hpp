#pragma once

#include <cstddef>
#include <span>

#include "features/feature_bank.hpp"
#include "support/memory.hpp"
#include "tailwatch/assessment.hpp"
#include "tailwatch/event.hpp"

namespace tailwatch {

/// Ranks a sample's exceedances, and sums them by channel. The largest rank is the sample's radius, and the
/// direction of the sums is its angle.
class Evidence {
 public:
  Evidence(Memory& memory, const FeatureBank& features);

  /// The score is the plain sum. In a `disturbance`, an average counts only while the samples bear it out.
  Assessment assess(std::span<const Exceedance> exceedances, bool disturbance);
  /// Adds evidence that the margins could not give.
  void add(std::size_t channel, float bits, Assessment& assessment);
  /// Fills the causes of an event from the sample that was assessed last.
  void name_causes(const Assessment& assessment, Event& event);

  /// Bits for each channel; mostly zeros.
  [[nodiscard]] std::span<const float> by_channel() const { return {by_channel_, channels_}; }
  /// The channel that `name_causes` would put first.
  std::size_t leading_channel(const Assessment& assessment);
  /// The feature that it would name for a channel.
  [[nodiscard]] const Feature& leading_feature(std::size_t channel) const;

 private:
  struct Rank {
    float log_rank;
    float evidence;
  };
  [[nodiscard]] Rank rank(const Exceedance& exceedance) const;
  [[nodiscard]] std::size_t farthest_channel() const;
  /// Each channel's part in the sample, in scratch.
  float* blame(const Assessment& assessment);

  const FeatureBank& features_;
  float* by_channel_;
  float* strongest_;  ///< The evidence of each channel's strongest feature.
  std::span<const Exceedance> exceedances_;
  std::uint16_t channels_;
  bool disturbance_ = false;
};

}  // namespace tailwatch
