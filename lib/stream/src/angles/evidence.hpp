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
  /// Fills the causes of an event from the sample that was assessed last.
  void name_causes(const Assessment& assessment, Event& event);

  /// Bits for each channel; mostly zeros.
  [[nodiscard]] std::span<const float> by_channel() const { return {by_channel_, channels_}; }
  /// A float for each channel that is free until the next call.
  [[nodiscard]] float* spare() const { return strongest_; }

 private:
  struct Rank {
    float log_rank;
    float evidence;
  };
  [[nodiscard]] Rank rank(const Exceedance& exceedance) const;
  [[nodiscard]] const Feature& leading_feature(std::size_t channel) const;

  const FeatureBank& features_;
  float* by_channel_;
  float* strongest_;  ///< The evidence of each channel's strongest feature.
  std::span<const Exceedance> exceedances_;
  std::uint16_t channels_;
  bool disturbance_ = false;
};

}  // namespace tailwatch
