#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "support/channel_order.hpp"
#include "support/memory.hpp"
#include "tailwatch/assessment.hpp"

namespace tailwatch {

/// The k samples of largest radius in the recent past, with their angles.
class Reservoir {
 public:
  struct Entry {
    std::uint32_t row;     ///< Its low 32 bits.
    std::uint16_t radius;  ///< `256 * log2`; 0 in a free entry.
    std::uint16_t outside_mv_set;
  };

  explicit Reservoir(Memory& memory);
  static bool valid(Table section, const Shape& shape);

  [[nodiscard]] bool reaches(float log_radius) const { return log_radius > state_->threshold; }
  [[nodiscard]] float log_threshold() const { return state_->threshold; }

  /// Keeps a sample that `reaches`. Samples within a few rows are one excursion, and share an entry.
  void offer(std::uint32_t row, const Assessment& assessment, std::span<const float> evidence);
  /// Frees the entries that have grown old. True if the model has just become stale: most of the others lie
  /// outside its MV-set.
  bool expire(std::uint32_t row);
  /// Keeps the largest of both, as if they were seen at `row`.
  void merge(const Reservoir& other, std::uint32_t row, ChannelOrder order);
  /// For a model: counts rows back from 0 in place of `row`.
  void prepare_start(std::uint32_t row);
  /// After entries were changed from outside.
  void find_least();

  [[nodiscard]] std::span<Entry> entries() const { return {entries_, capacity_}; }
  /// Each channel's evidence in an entry, as a part of the largest's 255.
  [[nodiscard]] std::span<std::uint8_t> angle(std::size_t entry) const {
    return {angles_ + entry * channels_, channels_};
  }

 private:
  struct State {
    float threshold;      ///< `log2` of the least radius kept.
    std::uint8_t least;   ///< The entry that has it.
    std::uint8_t latest;  ///< The entry that was offered a sample last.
    std::uint16_t stale;
  };

  State* state_;
  Entry* entries_;
  std::uint8_t* angles_;
  std::uint16_t channels_;
  std::uint8_t capacity_;
};

/// The angular measure of a monitor with no model. Channels that the reservoir has seen extreme together are
/// one piece of evidence, so the score loses what they add to the strongest.
void score_learnt_angle(const Reservoir& reservoir, std::span<const float> evidence, Assessment& assessment);

}  // namespace tailwatch
