#include "routine/peaks.hpp"

#include <algorithm>

namespace tailwatch {
namespace {

/// Until the reservoir is full every value is in an excursion, and these are cut at this length.
constexpr unsigned first_lengths = 16;
/// Half of a size, in `shortened` units.
constexpr int octave = 256;

}  // namespace

template <std::size_t Count>
void TopPeaks<Count>::take(float size, std::uint32_t now, Separation separation) {
  const std::uint16_t own = shortened(size);
  const std::uint16_t least = peaks_.back().size;
  if (own > least && own + octave > current_) {
    current_ = std::max(current_, own);
    quiet_ = 0;
  } else if (current_ == 0) {
    return;
  } else if (++quiet_ >= separation.quiet) {
    commit(now);
  }
  if (separation.longest != 0 && current_ != 0 &&
      ++length_ > (least != 0 ? separation.longest : first_lengths))
    commit(now);
}

template <std::size_t Count>
void TopPeaks<Count>::extend(float size) {
  if (const std::uint16_t own = shortened(size); own > peaks_.back().size) current_ = std::max(current_, own);
}

template <std::size_t Count>
void TopPeaks<Count>::commit(std::uint32_t now) {
  Peak entering{current_, static_cast<std::uint16_t>(now >> age_shift)};
  for (Peak& peak : peaks_) {
    if (entering.size > peak.size) std::swap(entering, peak);
  }
  drop();
}

template <std::size_t Count>
void TopPeaks<Count>::expire(std::uint32_t now, std::uint32_t memory, Refill refill) {
  const auto today = static_cast<std::uint16_t>(now >> age_shift);
  auto old = std::ranges::find_if(peaks_, [&](Peak peak) {
    return peak.size != 0 && static_cast<std::uint16_t>(today - peak.when) > (memory >> age_shift) + 1;
  });
  if (old == peaks_.end()) return;
  const int next = refill == Refill::least ? std::max(peaks_.back().size - octave / 16, 0) : 0;
  for (; old + 1 != peaks_.end(); ++old) std::iter_swap(old, old + 1);
  *old = {static_cast<std::uint16_t>(next), today};
}

template <std::size_t Count>
void TopPeaks<Count>::trust() {
  std::copy_backward(peaks_.begin(), peaks_.end() - 1, peaks_.end());
}

template class TopPeaks<4>;
template class TopPeaks<16>;

}  // namespace tailwatch
