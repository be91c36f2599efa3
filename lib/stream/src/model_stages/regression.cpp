#include "tailwatch/regression.hpp"

#include <algorithm>

#include "tailwatch/fast_math.hpp"

namespace tailwatch {
namespace {

/// Keeps the sum of the squares of any number of scaled channels finite.
constexpr float largest_component = 1e14F;

bool is_usable_number(float x) { return magnitude_bits(x) <= magnitude_bits(largest_value); }

/// One step of Newton's method takes the quick estimate to full precision.
float root_of(float square) {
  if (square < 1e-36F) return 0;
  const float estimate = fast_exp2(0.5F * fast_log2(square));
  return 0.5F * (estimate + square / estimate);
}

}  // namespace

Status Regression::open(Table table, std::size_t channels) {
  *this = {};
  TableReader reader(table);
  const auto header = reader.value<Header>();
  const auto terms = reader.take<Term>(channels);
  const auto usable_term = [](const Term& term) {
    return is_usable_number(term.typical) && is_usable_number(term.centre) && is_usable_number(term.scale) &&
           is_usable_number(term.weight);
  };
  if (!reader.finished() || header.bounded > 1 || !is_usable_number(header.origin) ||
      !is_usable_number(header.offset) || !is_usable_number(header.radial) ||
      !std::ranges::all_of(terms, usable_term)) {
    return Status::invalid;
  }
  header_ = header;
  terms_ = terms;
  return Status::ok;
}

Regression::Prediction Regression::predict(std::span<const float> sample) const {
  float sum = 0;
  float squares = 0;
  bool complete = true;
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    const Term& term = terms_[i];
    const bool missing = i >= sample.size() || !is_finite(sample[i]);
    const float value = missing ? term.typical : limited(sample[i], largest_value);
    const float component = limited((value - term.centre) * term.scale, largest_component);
    squares += component * component;
    sum =
        limited(sum + term.weight * (header_.bounded != 0 ? component : value - term.typical), largest_value);
    complete = complete && !(missing && term.weight != 0);
  }
  if (header_.bounded != 0 || header_.radial != 0) {
    const float radius = root_of(squares);
    if (header_.bounded != 0) sum = radius > 0 ? limited(sum / radius, largest_value) : 0;
    sum = limited(sum + header_.radial * radius, largest_value);
  }
  return {header_.origin, header_.offset + sum, complete && squares >= 1};
}

}  // namespace tailwatch
