#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "front_end/counters.hpp"
#include "front_end/window.hpp"
#include "support/memory.hpp"
#include "support/simd.hpp"
#include "tailwatch/event.hpp"

namespace tailwatch {

inline std::int8_t direction_of(float deviation) {
  return static_cast<std::int8_t>(deviation > 0 ? 1 : deviation < 0 ? -1 : 0);
}

/// Takes each channel's origin off, keeps the latest samples, and bridges gaps. Later stages see only finite
/// values: the last one stands in for one that is missing.
class FrontEnd {
 public:
  /// After this many missing values, a channel's short averages are too old to go on from.
  static constexpr std::uint32_t long_gap = 4;

  /// `forms` is null if every channel is watched as it reads.
  explicit FrontEnd(Memory& memory, Counters* forms = nullptr);

  /// Any value that a short sample lacks is missing.
  template <class Unit, class T>
  void take(Unit unit, std::span<const T> sample) {
    float* const row = row_ = window.advance();
    bool finite = false;
    if constexpr (std::is_same_v<T, float>) {
      finite = sample.size() >= channels_ && !converting_;
      simd::for_lanes(unit, finite ? channels_ : 0, [&](auto at) {
        const auto x = at(sample.data()) - at(origin_);
        at.store(row, x);
        if (simd::within(x, largest_value)) [[likely]] {
          at.store(values_, x);
        } else {
          finite = false;
        }
      });
    }
    if (!finite) finite = convert(sample);
    gaps_changed_ = (!finite || any_missing_) && bridge_gaps();
  }

  /// Makes the next sample follow a long gap in every channel.
  void skip();
  /// Gives a channel that has just proved to be a counter or an angle, or not to be one after all.
  std::optional<std::size_t> recognise();
  /// Makes a channel's latest value a missing one.
  void drop(std::size_t channel) {
    row_[channel] = not_a_number;
    values_[channel] = 0;
  }
  /// Moves a channel's origin by about `by`, and returns how far it went.
  float move_origin(std::size_t channel, float by);

  /// The latest sample, with NaN where a value is missing.
  [[nodiscard]] std::span<const float> sample() const { return {row_, channels_}; }
  /// The same with its gaps bridged, and within `largest_value`.
  [[nodiscard]] const float* values() const { return values_; }
  /// A gap has begun or ended in some channel.
  [[nodiscard]] bool gaps_changed() const { return gaps_changed_; }
  /// Samples in a row that have lacked a channel, this one included.
  [[nodiscard]] std::uint32_t missing(std::size_t channel) const { return missing_[channel]; }
  /// If `gaps_changed`, the length of the gap that this sample has ended in a channel.
  [[nodiscard]] std::uint32_t gap_ended(std::size_t channel) const { return gap_ended_[channel]; }
  [[nodiscard]] float* origins() const { return origin_; }
  /// What stands in for a channel's next value, if that is missing.
  [[nodiscard]] float& stand_in(std::size_t channel) const { return values_[channel]; }
  /// One channel's latest value as the whole cause of an event. `expected` has its origin taken off.
  [[nodiscard]] Cause cause(std::size_t channel, Symptom symptom, float expected) const;

  Window window;
  Counters* const counters;

 private:
  /// Fills the row one value at a time. Returns whether all are within `largest_value`.
  template <class T>
  [[gnu::noinline]] bool convert(std::span<const T> sample);
  /// Returns `gaps_changed`.
  [[gnu::noinline]] bool bridge_gaps();

  float* origin_;
  float* values_;
  std::uint32_t* missing_;
  std::uint32_t* gap_ended_;
  float* row_;
  std::size_t channels_;
  std::uint8_t history_;
  bool any_missing_;
  bool converting_;
  bool gaps_changed_ = false;
};

}  // namespace tailwatch
