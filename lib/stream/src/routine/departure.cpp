#include "routine/departure.hpp"

#include <algorithm>

namespace tailwatch {
namespace {

/// Quiet blocks that end a departure, at first and at most.
constexpr unsigned least_hold = 4;
constexpr unsigned most_hold = 256;
/// One that has paused is held for this many times as long as it did.
constexpr unsigned pause_ratio = 8;
/// One that is back within this many blocks comes and goes, and is held for longer so as not to chatter.
constexpr unsigned chatter_blocks = 128;
/// One that has shown for this many blocks is no passing glitch. It is severe if it is then this many nats
/// past the threshold.
constexpr unsigned lasting_blocks = 16;
constexpr float severe_nats = 3;
/// A mild one is learnt from once it has lasted for this many.
constexpr unsigned mild_trial = 512;
/// One that stays more than this under the threshold for a whole day is no fault.
constexpr float faint_nats = 1;

}  // namespace

void Departure::begin(std::uint8_t feature, float limit, float context, bool mature) {
  const bool again = hold_ != 0 && length_ < chatter_blocks;
  const unsigned hold = again ? std::min(std::max(4U * hold_, 2U * length_), most_hold) : least_hold;
  *this = {};
  context_ = context;
  feature_ = feature;
  limit_ = shortened(limit);
  // A spell is over as soon as it is broken.
  hold_ = static_cast<std::uint16_t>(is_spell(found_by().series) ? 1 : hold);
  shown_ = 1;
  stage_ = mature ? Stage::mild : Stage::early;
}

void Departure::accept() {
  if (none()) length_ = 0;
  stage_ = Stage::accepted;
}

void Departure::note(float size, float mode) {
  if (!(size > lengthened(limit_))) {
    quiet_ = static_cast<std::uint16_t>(quiet_ + found_by().interval());
    return;
  }
  hold_ = static_cast<std::uint16_t>(std::max<unsigned>(hold_, std::min(pause_ratio * quiet_, most_hold)));
  quiet_ = hidden_ = 0;
  if (shown_ != UINT16_MAX) ++shown_;
  if (is_driven(found_by().series)) context_ += (mode - context_) / static_cast<float>(shown_);
}

void Departure::note_score(Series series, float excess) {
  if (excess > -faint_nats) faint_ = 0;
  if (stage_ == Stage::mild && length_ >= lasting_blocks && series == found_by().series &&
      excess > severe_nats)
    stage_ = Stage::severe;
}

bool Departure::is_hidden(std::uint32_t round) {
  if (stage_ < Stage::mild || shown_ * found_by().interval() < lasting_blocks || hidden_ >= round)
    return false;
  ++hidden_;
  return true;
}

bool Departure::freezes() const {
  return stage_ == Stage::severe || (stage_ == Stage::mild && length_ < mild_trial);
}

bool Departure::advance(std::uint32_t round, bool learnt) {
  if (length_ != UINT16_MAX) ++length_;
  if (stands() && ++faint_ > round) accept();
  if (none() || (arriving() && length_ <= round) || (stands() ? quiet_ < hold_ : !learnt)) return false;
  stage_ = Stage::none;
  length_ = 0;
  return true;
}

}  // namespace tailwatch
