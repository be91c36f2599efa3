#include "front_end/counters.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "features/measure.hpp"
#include "front_end/front_end.hpp"

constinit const tailwatch_feature tailwatch_counters_feature{.id = tailwatch::FeatureId::counters,
                                                             .make_counters = tailwatch::Counters::make};

namespace tailwatch {

Counters::Counters(Memory& memory)
    : forms(reinterpret_cast<Form*>(memory.section(Section::counters).take<State>() + 1),
            memory.shape.channels),
      state_(memory.section(Section::counters).take<State>()) {
  static_assert(sizeof(State) + sizeof(Form) == stage_size(Section::counters, Shape{1}));
  renew();
}

Counters* Counters::make(Memory& memory) {
  static_assert(sizeof(Counters) <= counters_object_size);
  return new (memory.scratch.take_aligned(counters_object_size)) Counters(memory);
}

void Counters::renew() {
  converting_ = std::ranges::any_of(forms, [](const Form& form) { return form.kind() != Form::Kind::gauge; });
}

void Counters::set_time(std::uint32_t time, std::uint64_t row, float sample_period) {
  const auto low_row = static_cast<std::uint32_t>(row);
  const State last = std::exchange(*state_, {time, low_row + 1});
  if (converting_ && last.row == low_row) periods_ = periods_between(last.time, time, sample_period);
}

float Counters::convert(std::size_t c, SplitFloat reading) {
  // Only one channel begins again at a time, so any other waits.
  const Form before = forms[c];
  const float value = forms[c].convert(reading, periods_);
  if (forms[c].kind() != Form::Kind::gauge) return value;
  if (reverted_) forms[c] = before;
  reverted_ = reverted_.value_or(c);
  return not_a_number;
}

std::optional<std::size_t> Counters::observe(const FrontEnd& front_end) {
  std::optional<std::size_t> changed = std::exchange(reverted_, std::nullopt);
  for (std::size_t c = 0; c < forms.size() && !changed; ++c) {
    if (forms[c].settled() || forms[c].kind() != Form::Kind::gauge || front_end.missing(c) != 0) continue;
    const float origin = front_end.origins()[c];
    forms[c].observe(origin + front_end.values()[c], origin + front_end.window.row(1)[c]);
    if (forms[c].kind() != Form::Kind::gauge) changed = c;
  }
  if (changed) renew();
  return changed;
}

}  // namespace tailwatch
