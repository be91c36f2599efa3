#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "front_end/window.hpp"
#include "support/memory.hpp"
#include "support/simd.hpp"

namespace tailwatch {

/// Takes each channel's origin off, keeps the latest samples, and bridges gaps. Later stages see only finite
/// values: the last one stands in for one that is missing.
class FrontEnd {
 public:
  /// After this many missing values, a channel's short averages are too old to go on from.
  static constexpr std::uint32_t long_gap = 4;

  explicit FrontEnd(Memory& memory);

  /// Any value that a short sample lacks is missing.
  template <class Unit, class T>
  void take(Unit unit, std::span<const T> sample) {
    float* const row = row_ = window.advance();
    bool finite = false;
    if constexpr (std::is_same_v<T, float>) {
      finite = sample.size() >= channels_;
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
    near_gap_ = !finite || any_missing_;
    if (near_gap_) bridge_gaps();
  }

  /// Makes the next sample follow a long gap in every channel.
  void skip();
  /// Moves a channel's origin by about `by`, and returns how far it went.
  float move_origin(std::size_t channel, float by);

  /// The latest sample, with NaN where a value is missing.
  [[nodiscard]] std::span<const float> sample() const { return {row_, channels_}; }
  /// The same with its gaps bridged, and within `largest_value`.
  [[nodiscard]] const float* values() const { return values_; }
  /// 1 for each channel that has a value in this sample, and else 0.
  [[nodiscard]] const float* present() const { return present_; }
  /// Some channel is missing now, or was in the sample before.
  [[nodiscard]] bool near_gap() const { return near_gap_; }
  /// Samples in a row that have lacked a channel, this one included.
  [[nodiscard]] std::uint32_t missing(std::size_t channel) const { return missing_[channel]; }
  /// If `near_gap`, the length of the gap that this sample has ended in a channel.
  [[nodiscard]] std::uint32_t gap_ended(std::size_t channel) const { return gap_ended_[channel]; }
  [[nodiscard]] float* origins() const { return origin_; }
  /// What stands in for a channel's next value, if that is missing.
  [[nodiscard]] float& stand_in(std::size_t channel) const { return values_[channel]; }

  Window window;

 private:
  /// Fills the row one value at a time. Returns whether all are within `largest_value`.
  template <class T>
  [[gnu::noinline]] bool convert(std::span<const T> sample);
  [[gnu::noinline]] void bridge_gaps();

  float* origin_;
  float* values_;
  std::uint32_t* missing_;
  float* present_;
  std::uint32_t* gap_ended_;
  float* row_;
  std::size_t channels_;
  std::uint8_t history_;
  bool any_missing_;
  bool near_gap_ = false;
};

}  // namespace tailwatch
