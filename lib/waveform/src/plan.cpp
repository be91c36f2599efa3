#include "tailwatch/waveform/plan.hpp"

#include <algorithm>
#include <bit>

#include "decibels.hpp"
#include "tailwatch/shape.hpp"

namespace tailwatch::waveform {
namespace {

/// Bounds the work of one measure.
constexpr float most_orders = 16;

bool is_size(float x) { return x >= 0 && x <= 1e9F; }

bool is_valid(const Measure& measure) {
  return measure.kind <= Measure::Kind::envelope_line && is_size(measure.low) && is_size(measure.high) &&
         is_size(measure.scale) &&
         (measure.kind != Measure::Kind::orders ||
          (measure.high <= most_orders && measure.low <= measure.high));
}

bool is_valid(const Plan::Header& header) {
  return header.rate >= 1 && is_size(header.rate) && is_size(header.rpm) &&
         std::has_single_bit(header.window) && header.window >= Plan::shortest_window &&
         header.window <= Plan::longest_window && header.hop >= header.window / 8 &&
         header.hop <= header.window && (header.snapshot == 0 || header.snapshot >= header.window) &&
         header.axes != 0 && header.measures > Plan::envelope_band_measure &&
         std::uint64_t{header.axes} * header.measures + header.slow <= max_channels &&
         (header.speed == Plan::fixed_speed || header.speed < header.slow);
}

}  // namespace

Status Plan::open(Table table) {
  TableReader reader(table);
  const auto header = reader.value<Header>();
  const auto measures = reader.take<Measure>(header.measures);
  if (!reader.finished() || !is_valid(header) ||
      !std::all_of(measures.begin(), measures.end(), [](const Measure& one) { return is_valid(one); })) {
    return Status::invalid;
  }
  header_ = header;
  measures_ = measures;
  return Status::ok;
}

float from_decibels(float decibels) {
  return is_missing(decibels) ? decibels : fast_exp2(decibels * (1 / decibels_in_octave));
}

}  // namespace tailwatch::waveform
