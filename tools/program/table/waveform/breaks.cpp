#include "table/waveform/breaks.hpp"

#include <cmath>
#include <utility>

namespace tailwatch::table {

bool Breaks::follows_gap(const Time& time) {
  // A computer that stamps samples as they arrive is this many seconds out.
  constexpr double jitter = 0.1;
  ++since_last_;
  if (!time || (last_ && time.nanoseconds == last_.nanoseconds)) return false;
  const Time before = std::exchange(last_, time);
  const double expected = static_cast<double>(std::exchange(since_last_, 0)) / rate_;
  const double seconds = seconds_between(before, time);
  return before && (seconds < -jitter || seconds > 1.5 * expected + jitter);
}

std::vector<std::size_t> Breaks::find(const Frames& frames) {
  std::vector<std::size_t> places;
  const bool by_frame = labelled_ || !frames.times.empty();
  for (std::size_t i = 0; i < frames.count && (by_frame || snapshot_ != 0); ++i) {
    bool broken = snapshot_ != 0 && (seen_ + i) % snapshot_ == 0;
    if (!frames.times.empty()) broken |= follows_gap(frames.times[i]);
    if (labelled_) {
      const std::string& label = frames.extras[i * (frames.extras.size() / frames.count)];
      broken |= label != label_;
      label_ = label;
    }
    if (broken && seen_ + i != 0) places.push_back(i);
  }
  seen_ += frames.count;
  return places;
}

}  // namespace tailwatch::table
