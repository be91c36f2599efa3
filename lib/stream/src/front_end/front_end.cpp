#include "front_end/front_end.hpp"

#include <algorithm>
#include <utility>

namespace tailwatch {
namespace {

float less_origin(float x, float origin) { return x - origin; }
float less_origin(double x, float origin) {
  return static_cast<float>(std::clamp(x - double{origin}, -double{largest_value}, double{largest_value}));
}
float less_origin(std::int32_t x, float origin) {
  // A float holds 24 bits, so the low byte of a larger count is added after the origin has gone.
  if (x >= -(1 << 24) && x <= 1 << 24) return static_cast<float>(x) - origin;
  return static_cast<float>(x & ~0xff) - origin + static_cast<float>(x & 0xff);
}

}  // namespace

FrontEnd::FrontEnd(Memory& memory, Counters* forms)
    : window(memory),
      counters(forms),
      gap_ended_(memory.scratch.take<std::uint32_t>(memory.shape.channels)),
      row_(window.row(0).data()),
      channels_(memory.shape.channels),
      history_(memory.shape.history),
      converting_(forms != nullptr && forms->converting()) {
  Arena state = memory.section(Section::front_end);
  origin_ = state.take<float>(channels_);
  values_ = state.take<float>(channels_);
  missing_ = state.take<std::uint32_t>(channels_);
  any_missing_ = std::any_of(missing_, missing_ + channels_, [](std::uint32_t run) { return run != 0; });
}

template <class T>
bool FrontEnd::convert(std::span<const T> sample) {
  bool finite = true;
  for (std::size_t c = 0; c < channels_; ++c) {
    float x = c < sample.size() ? less_origin(sample[c], origin_[c]) : not_a_number;
    if (converting_ && counters->forms[c].kind() != Form::Kind::gauge)
      x = counters->convert(c, c < sample.size() ? SplitFloat::of(sample[c]) : SplitFloat{not_a_number}) -
          origin_[c];
    row_[c] = x;
    if (simd::within(x, largest_value)) {
      values_[c] = x;
    } else {
      finite = false;
    }
  }
  if (converting_) counters->end_sample();
  return finite;
}

template bool FrontEnd::convert(std::span<const float>);
template bool FrontEnd::convert(std::span<const double>);
template bool FrontEnd::convert(std::span<const std::int32_t>);

bool FrontEnd::bridge_gaps() {
  bool changed = false;
  any_missing_ = false;
  for (std::size_t c = 0; c < channels_; ++c) {
    const bool missing = is_missing(row_[c]);
    any_missing_ |= missing;
    // `skip` makes a gap of this length, also in a channel that is present.
    changed |= missing ? missing_[c] == 0 || missing_[c] == long_gap : missing_[c] != 0;
    gap_ended_[c] = missing ? 0 : std::exchange(missing_[c], 0);
    if (!missing) values_[c] = limited(row_[c], largest_value);
    if (missing && missing_[c] != UINT32_MAX) ++missing_[c];
  }
  return changed;
}

std::optional<std::size_t> FrontEnd::recognise() {
  const std::optional<std::size_t> changed = counters->observe(*this);
  converting_ = counters->converting();
  return changed;
}

void FrontEnd::skip() {
  for (std::size_t c = 0; c < channels_; ++c) missing_[c] = std::max(missing_[c], long_gap);
  any_missing_ = true;
}

Cause FrontEnd::cause(std::size_t channel, Symptom symptom, float expected) const {
  return {.channel = static_cast<std::uint16_t>(channel),
          .symptom = symptom,
          .direction = direction_of(values_[channel] - expected),
          .share = 1,
          .origin = origin_[channel],
          .observed_offset = values_[channel],
          .expected_offset = expected};
}

float FrontEnd::move_origin(std::size_t channel, float by) {
  const float moved = limited(origin_[channel] + by, largest_value);
  const float shift = moved - std::exchange(origin_[channel], moved);
  values_[channel] -= shift;
  for (std::size_t age = 0; age < history_; ++age) window.row(age)[channel] -= shift;
  return shift;
}

}  // namespace tailwatch
