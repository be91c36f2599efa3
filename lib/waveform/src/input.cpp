#include "tailwatch/fast_math.hpp"
#include "tailwatch/waveform.hpp"

namespace tailwatch {

static_assert(sizeof(void*) != 4 || sizeof(WaveformInput) <= WaveformInput::size_on_32_bits);

Status WaveformInput::open() {
  const Table table = monitor_.model()[Part::waveform];
  table_ = table.data();
  model_id_ = monitor_.model_id();
  diagnosis_ = {};
  Status status = analyser_.open(table, memory_);
  if (table.empty() || (status == Status::ok && analyser_.plan().channels() != monitor_.shape().channels)) {
    analyser_ = {};
    status = Status::mismatch;
  }
  return status;
}

template <class T, class... Scale>
WaveformInput::Progress WaveformInput::feed(std::span<const T> block, std::span<const float> slow,
                                            Scale... scale) {
  const bool changed = model_id_ != monitor_.model_id() || table_ != monitor_.model()[Part::waveform].data();
  if ((changed && open() != Status::ok) || analyser_.plan().channels() == 0) return {block.size(), {}, false};

  Progress progress{0, {monitor_.phase(), EventKind::none}, false};
  while (progress.verdict.event == EventKind::none && !progress.found) {
    progress.values += analyser_.take(block.subspan(progress.values), scale...);
    if (analyser_.wanted() != 0) return {block.size(), progress.verdict, false};
    progress.verdict = monitor_.push(analyser_.analyse(slow));
    progress.found = diagnosis_.follow(analyser_, monitor_, progress.verdict);
  }
  return progress;
}

WaveformInput::Progress WaveformInput::push(std::span<const float> block, std::span<const float> slow) {
  return feed(block, slow);
}

WaveformInput::Progress WaveformInput::push(std::span<const std::int16_t> block, float scale,
                                            std::span<const float> slow) {
  return feed(block, slow, scale);
}

float WaveformInput::reading(std::size_t channel) const {
  if (channel >= analyser_.plan().channels()) return not_a_number;
  const float value = analyser_.sample()[channel];
  return channel < analyser_.plan().measured() ? waveform::from_decibels(value) : value;
}

}  // namespace tailwatch
