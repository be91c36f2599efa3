#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "features/feature_bank.hpp"
#include "learning/delay_queue.hpp"
#include "learning/schedule.hpp"

namespace tailwatch {

/// Teaches the features' margins. Channels take turns to be sampled, and tails to be refreshed, so that the
/// work of one sample is bounded.
class MarginLearner {
 public:
  MarginLearner(Memory& memory, FeatureBank& features, const Roles& roles);

  void learn(std::span<const Exceedance> exceedances, const Lesson& lesson, const Schedule& schedule);
  /// Drops the values that wait.
  void discard() { queue_.clear(); }

  /// Counts all of a sample at once: its exceedances, and the rest for as many samples as `bulk_weight`.
  void learn_whole(std::span<const Exceedance> exceedances, std::uint32_t bulk_weight);
  /// Some tail of a channel has so few values that every sample should be a tick.
  [[nodiscard]] bool is_young(std::size_t channel) const;
  void refresh_all();
  void clear(std::size_t channel);
  /// Queues a value, as `learn` does.
  void delay(FeatureId feature, std::size_t tail, std::uint32_t row, float value);

 private:
  struct Turns {
    std::uint32_t credit;  ///< Samples times channels that the bulk is owed.
    std::uint16_t next_channel;
    std::uint16_t next_tail;  ///< Counted through all features.
  };

  void count(const Feature& feature, std::size_t tail, float value, std::uint32_t weight);
  [[nodiscard]] bool learns(const Feature& feature, std::size_t channel) const {
    return feature.traits.whole_sample ||
           (roles_[channel] != Roles::alone && roles_[channel] != Roles::unlearnt);
  }
  void count_oldest();
  void count_bulk(std::size_t channel, std::uint32_t weight);
  void refresh(std::size_t turn);
  void take_turns(const Lesson& lesson, const Schedule& schedule, bool grown);

  FeatureBank& features_;
  const Roles& roles_;
  Turns* turns_;
  DelayQueue queue_;
  std::uint16_t channels_;
  std::uint16_t tails_;
  std::uint16_t moves_ = 0;  ///< How many more knots this sample may move.
};

}  // namespace tailwatch
