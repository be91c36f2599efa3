#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tailwatch/fast_math.hpp"

namespace tailwatch {

/// A positive float in 16 bits, to one part in 256. The order of the bits is that of the values.
constexpr std::uint16_t shortened(float x) {
  return x > 0 ? static_cast<std::uint16_t>(
                     (magnitude_bits(x < largest_value ? x : largest_value) + 0x4000) >> 15)
               : 0;
}
constexpr float lengthened(std::uint16_t x) { return std::bit_cast<float>(std::uint32_t{x} << 15); }

/// When an excursion is over, in values taken.
struct Separation {
  std::uint16_t quiet;    ///< After this many that are under the least peak, or under half of its own.
  std::uint16_t longest;  ///< And after this many in all, so that a slow drift is learnt; 0 for never.
};

/// What takes the place of a peak that has grown old. What came next after the least is not known.
enum class Refill : std::uint8_t { nothing, least };

/// The latest four fifths of a life. What a young expectation got wrong is best forgotten.
constexpr std::uint32_t without_youth(std::uint32_t age) { return age - age / 5; }

/// A rolling top-k reservoir: the peaks of the largest separate excursions of one size. Zeros hold none.
template <std::size_t Count>
class TopPeaks {
 public:
  /// Whether a size is sure to change nothing, as most are.
  [[nodiscard]] bool ignores(float size) const {
    return current_ == 0 && !(size > lengthened(peaks_.back().size));
  }
  /// `now` counts blocks.
  void take(float size, std::uint32_t now, Separation separation);
  /// Lets the excursion under way grow, and never ends it.
  void extend(float size);
  /// Ends it, and keeps its peak if that is among the largest.
  void commit(std::uint32_t now);
  /// Ends it, and learns nothing.
  void drop() { current_ = length_ = quiet_ = 0; }
  /// Forgets a peak that is older than `memory` blocks.
  void expire(std::uint32_t now, std::uint32_t memory, Refill refill);

  /// Counts the largest peak once more, as one that is known to be healthy.
  void trust();

  /// From 0 for the largest; 0 if there are not so many.
  [[nodiscard]] float operator[](std::size_t rank) const { return lengthened(peaks_[rank].size); }
  /// What has come and gone three times; 0 until something has.
  [[nodiscard]] float third() const { return lengthened(peaks_[2].size); }
  /// The geometric mean of the second and third peaks, from which a larger one is extrapolated. One fault
  /// does not move it, and two do so by half.
  [[nodiscard]] float anchor() const { return std::sqrt(lengthened(peaks_[1].size)) * std::sqrt(third()); }
  /// The peak so far of the excursion under way, which is none of the others.
  [[nodiscard]] float current() const { return lengthened(current_); }

  /// Ages are kept in 16 bits.
  static constexpr unsigned age_shift = 6;
  static constexpr std::uint32_t longest_memory = 1U << (15 + age_shift);

 private:
  struct Peak {
    std::uint16_t size;
    std::uint16_t when;
  };

  std::array<Peak, Count> peaks_;  ///< Largest first.
  std::uint16_t current_;
  std::uint16_t length_ : 10;
  std::uint16_t quiet_ : 6;
};

using Peaks = TopPeaks<4>;
using ScorePeaks = TopPeaks<16>;

}  // namespace tailwatch
