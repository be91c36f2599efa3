#include "forms.hpp"

namespace tailwatch::fit {

std::vector<Form> find_forms(const Rows& rows, std::span<const float> origins) {
  std::vector<Form> forms(origins.size());
  for (std::size_t c = 0; c < forms.size(); ++c) {
    Form& form = forms[c];
    float before = not_a_number;
    for (const float value : rows.col(static_cast<Eigen::Index>(c))) {
      const SplitFloat reading = SplitFloat::of(double{origins[c]} + value);
      if (form.kind() != Form::Kind::gauge) {
        form.convert(reading, 1);
      } else if (form.settled()) {
        break;
      } else if (is_finite(value)) {
        form.observe(reading.high, before);
      }
      before = reading.high;
    }
    form.keep_as_fitted();
  }
  return forms;
}

void convert_forms(std::span<Form> forms, std::span<const RowTime> times, float sample_period, Rows& rows,
                   std::span<float> origins) {
  for (std::size_t c = 0; c < forms.size(); ++c) {
    if (forms[c].kind() == Form::Kind::gauge) continue;
    Form form = forms[c];
    for (std::size_t row = 0; float& value : rows.col(static_cast<Eigen::Index>(c))) {
      float periods = 1;
      if (row != 0 && !times.empty()) {
        if (times[row].after_gap) form.skip();
        if (const auto now = times[row].local, before = times[row - 1].local; now && before)
          periods = periods_between(*before, *now, sample_period);
      }
      value = form.convert(SplitFloat::of(double{origins[c]} + value), periods);
      ++row;
    }
    origins[c] = 0;
  }
}

}  // namespace tailwatch::fit
