#include "tailwatch/tail.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "support/simd.hpp"
#include "tailwatch/fast_math.hpp"

namespace tailwatch {
namespace {

/// Leaves room for the largest weight to be added, and for two sketches to be merged.
constexpr std::int32_t max_total = 3 << 28;
/// Slopes are measured over at least this ratio of counts, which averages out the gaps between single values.
constexpr std::uint32_t slope_span = 16;

float real(std::int32_t count) { return static_cast<float>(count); }

/// `log2` of a ratio of counts, each with one value more, as in the definition of `V`.
float log_ratio(std::int32_t larger, std::int32_t smaller) {
  const std::int32_t difference = count_log2(larger + TailView::unit) - count_log2(smaller + TailView::unit);
  return real(std::max(difference, std::int32_t{0})) * count_log_unit;
}

/// Counts of a few values are noisy whatever the knots, so they weigh less when knots are shared out.
std::int32_t padded_count(std::int32_t count) { return count + 4 * TailView::unit; }

float next_above(float x) {
  // Some vector units read a subnormal number as zero.
  if (magnitude_bits(x) < 0x00800000U) return std::numeric_limits<float>::min();
  const auto bits = std::bit_cast<std::int32_t>(x);
  return std::bit_cast<float>(bits < 0 ? bits - 1 : bits + 1);
}

/// Adds `added` to the count of each knot at or under `x`, and returns how many those are.
std::size_t add_up_to(const float* values, std::int32_t* counts, std::size_t knots, float x,
                      std::int32_t added) {
  const auto job = [](auto unit, const float* value, std::int32_t* count, std::size_t size, float limit,
                      std::int32_t more) {
    std::size_t below = 0;
    if constexpr (unit.width == 1) {
      for (; below < size && !is_above(value[below], limit); ++below) count[below] += more;
    } else {
      simd::for_lanes(unit, size / 4 * 4, [&](auto at) {
        if constexpr (at.width > 1) below += at(value).add_where_at_most(limit, count + at.first, more);
      });
    }
    return below;
  };
  return simd::run(job, values, counts, knots, x, added);
}

}  // namespace

float TailFit::at(float x, float shape) const {
  const float excess = std::min((x - threshold) * slope * shape * (1 / log2_of_e), largest_value);
  return log_rank + fast_log2(1 + excess) / shape;
}

bool TailView::valid() const {
  if (header_->size > knots() || header_->total > max_total || !(header_->split_above >= 0)) return false;
  float value = -2 * largest_value;
  std::int32_t count = header_->total;
  for (std::size_t i = 0; i < knots(); ++i) {
    const bool fits =
        i < header_->size ? values()[i] > value && values()[i] < 2 * largest_value : values()[i] == infinity;
    if (!fits || counts()[i] > count) return false;
    value = values()[i];
    count = counts()[i];
  }
  return count >= 0;
}

std::size_t TailView::knots_up_to(float x) const {
  // Where `x` falls cannot be predicted, so vectors look at every knot.
  const auto job = [](auto unit, const float* value, std::size_t size, float limit) {
    if constexpr (unit.width == 1) {
      while (size != 0 && is_above(value[size - 1], limit)) --size;
      return size;
    } else {
      std::size_t above = 0;
      simd::for_lanes(unit, size / 4 * 4,
                      [&](auto at) { above += std::popcount(simd::above(at(value), limit)); });
      return size - above;
    }
  };
  return simd::run(job, values(), knots(), x);
}

std::int32_t TailView::count_above(std::size_t i) const {
  return std::max(counts()[i] - unit, counts()[i + 1]);
}

float TailView::interpolate(float x, std::size_t below) const {
  if (below == 0) return 0;
  const std::size_t i = below - 1;
  if (below == header_->size || x == values()[i]) return log_ratio(header_->total, counts()[i]);
  const std::int32_t above = count_above(i);
  return log_ratio(header_->total, above) + part_past(i, x) * log_ratio(above, counts()[below]);
}

std::int32_t TailView::count_between(std::size_t i, float part) const {
  const std::int32_t inner = counts()[i + 1];
  const float growth = small_exp2((1 - part) * log_ratio(count_above(i), inner));
  const float more = real(inner + unit) * (growth - 1) + 0.5F;
  return inner + static_cast<std::int32_t>(more);
}

std::size_t TailView::knot_reaching(std::int32_t least, std::size_t from) const {
  const std::int32_t* const count = counts();
  while (from > 0 && count[from] < least) --from;
  return from;
}

TailView::Span TailView::span_under(std::uint32_t exceeding) const {
  // No further than the median.
  const std::uint32_t wider = std::max(std::min(exceeding * slope_span, count() / 2), exceeding);
  const std::int32_t bits =
      count_log2(static_cast<std::int32_t>(wider)) - count_log2(static_cast<std::int32_t>(exceeding));
  return {quantile(exceeding), quantile(wider), wider, real(bits) * count_log_unit};
}

TailFit TailView::fit(std::uint32_t exceeding, float least_scale, float spread_share) const {
  const Span span = span_under(exceeding);
  const float bits = log_ratio(header_->total, static_cast<std::int32_t>(exceeding - 1) * unit);
  const float measured = (span.high - span.low) / span.bits;
  const float normal = std::abs(span.high) * spread_share / (2 * bits + 2);
  return {span.high, bits, 1 / std::max({least_scale, measured, normal})};
}

float TailView::rank(float x) const {
  const std::size_t below = knots_up_to(x);
  if (below == 0 || below < header_->size || x == values()[below - 1])
    return fast_exp2(interpolate(x, below));

  // The scale of a generalised Pareto tail grows as V^shape, so two spans give both. The largest few values
  // are too erratic to measure a slope on.
  const Span near = span_under(std::clamp<std::uint32_t>(count() / 512, 1, 8));
  const Span far = span_under(near.exceeding_low);
  const float near_run = near.high - near.low;
  const float far_run = far.high - far.low;
  const float unseen = log_ratio(header_->total, 0);
  if (!(near.bits > 0 && near_run > 1e-30F)) return fast_exp2(unseen);
  float shape = 0.01F;
  if (far.bits > 0 && far_run > 0) {
    const float growth = std::clamp(near_run / far_run * far.bits / near.bits, 1.F, 1e9F);
    shape = std::clamp(2 * fast_log2(growth) / (near.bits + far.bits), shape, 2.F);
  }
  const float largest = values()[below - 1];
  const float reach = near_run / (1 - fast_exp2(-shape * std::max(near.bits, 0.1F))) + (largest - near.high);
  return fast_exp2(TailFit{largest, unseen, log2_of_e / (reach * shape)}.at(x, shape));
}

float TailView::quantile(std::uint32_t exceeding) const {
  const std::int32_t wanted = static_cast<std::int32_t>(exceeding) * unit;
  if (header_->size == 0 || wanted >= header_->total) return -infinity;
  const std::size_t i = knot_reaching(wanted, header_->size - 1);
  if (i + 1 == header_->size || counts()[i] <= wanted) return values()[i];
  const float part = log_ratio(counts()[i], wanted) / (log_ratio(counts()[i], counts()[i + 1]) + 1e-6F);
  return values()[i] + std::min(part, 1.F) * (values()[i + 1] - values()[i]);
}

void Tail::clear() {
  *header_ = {};
  for (std::size_t i = 0; i < knots(); ++i) {
    values()[i] = infinity;
    counts()[i] = 0;
  }
}

bool Tail::is_wide(std::int32_t outer, std::int32_t inner) const {
  return real(padded_count(outer)) > header_->split_above * real(padded_count(inner));
}

bool Tail::add(float x, std::uint32_t weight, bool may_move) {
  const std::int32_t added = static_cast<std::int32_t>(weight) * unit;
  float* const value = values();
  std::int32_t* const count = counts();
  const std::size_t size = header_->size;
  header_->total += added;

  std::size_t below = add_up_to(value, count, knots(), x, added);
  if (!may_move) return false;

  const std::int32_t outer = below > 0 ? count[below - 1] : header_->total;
  // The lowest knot follows the smallest value, so its interval ends at the second.
  const std::int32_t inner = below < size ? count[std::max<std::size_t>(below, 1)] : 0;
  const bool wide = is_wide(outer, inner);
  if (below > 0 && below < size && !wide) [[likely]] {
    return false;
  }

  // Until a knot has been dropped, no value lies between two knots, and a new one's count is exact.
  const bool exact = header_->split_above == 0;
  if (below == 0) {
    if (wide || size == 0) {
      insert(0, x, outer);
    } else {
      value[0] = x;
      count[0] = outer;
    }
  } else if (x == value[below - 1]) {
    // A repeated value gets a second knot just above it, so that its mass is not spread over the interval.
    const float above = next_above(x);
    if (below == size || value[below] <= above) return false;
    insert(below, above, exact ? inner : inner + ((outer - inner - added) >> 3));
  } else if (below == size || exact) {
    if (below == size && size > 0 && count[size - 1] > 3 * added && size + 2 <= knots()) {
      const float above = next_above(value[size - 1]);
      if (above < x) insert(below++, above, added);
    }
    insert(below, x, inner + added);
  } else {
    // Interpolation spreads the new value over the interval, though all of it is at `x`.
    const float part = part_past(below - 1, x);
    insert(below, x,
           std::min(count_between(below - 1, part) + static_cast<std::int32_t>(part * real(added)), outer));
  }
  return true;
}

void Tail::insert(std::size_t at, float x, std::int32_t count_of_x) {
  float* const value = values();
  std::int32_t* const count = counts();
  std::size_t gap = header_->size;
  if (gap < knots()) {
    ++header_->size;
  } else {
    // Of all the knots, the new one included, drop the inner one whose neighbours' counts are closest.
    // Ratios are compared by cross products, since a division is slow on every core.
    std::int32_t best_outer = 1;
    std::int32_t best_inner = 0;
    std::int32_t outer = 0;
    std::int32_t middle = 0;
    const std::int32_t* next = count;
    for (std::size_t i = 0, last = gap; i <= last; ++i) {
      const std::int32_t inner = padded_count(i == at ? count_of_x : *next++);
      if (i >= 2 && std::int64_t{outer} * best_inner < std::int64_t{best_outer} * inner) {
        gap = i - 1;
        best_outer = outer;
        best_inner = inner;
      }
      outer = std::exchange(middle, inner);
    }
    const float least = real(best_outer) / real(best_inner);
    header_->split_above = least * (0.75F + 0.25F * std::min(least, 2.F));
    if (gap == at) return;
    if (gap < at) {
      --at;
    } else {
      --gap;
    }
  }
  while (gap != at) {
    const std::size_t from = gap < at ? gap + 1 : gap - 1;
    value[gap] = value[from];
    count[gap] = count[from];
    gap = from;
  }
  value[at] = x;
  count[at] = count_of_x;
}

void Tail::forget(std::uint32_t horizon) {
  Header& header = *header_;
  while (count() > horizon) {
    header.total >>= 1;
    for (std::size_t i = header.size; i-- != 0;) {
      std::int32_t& count = counts()[i];
      count >>= 1;
      // A knot worn down to a quarter of a value no longer says where the tail ends.
      if (i == 0 || count > unit / 4) continue;
      header.size = static_cast<std::uint32_t>(i);
      values()[i] = infinity;
      count = 0;
    }
  }
}

std::int32_t Tail::count_at(const TailView& tail, float x) {
  const std::size_t below = tail.knots_up_to(x);
  if (below == 0) return tail.header_->total;
  if (x == tail.values()[below - 1]) return tail.counts()[below - 1];
  if (below == tail.header_->size) return 0;
  return std::min(tail.count_between(below - 1, tail.part_past(below - 1, x)), tail.counts()[below - 1]);
}

void Tail::merge(const TailView& other) {
  alignas(4) std::array<std::byte, bytes(128)> copy;
  std::copy_n(reinterpret_cast<const std::byte*>(header_), bytes(knots()), copy.begin());
  const TailView before(copy.data(), knots());

  // Knots stay where they are if they can, since each move costs an interpolation's error.
  header_->total += other.header_->total;
  for (std::size_t i = 0; i < header_->size; ++i) counts()[i] += count_at(other, values()[i]);
  for (std::size_t i = other.header_->size; i-- > 0;) {
    const float x = limited(other.values()[i], largest_value);
    const std::size_t below = knots_up_to(x);
    const std::int32_t outer = below > 0 ? counts()[below - 1] : header_->total;
    const std::int32_t inner = below < header_->size ? counts()[below] : 0;
    if (below > 0 && x == values()[below - 1]) continue;
    if (below == 0 || below == header_->size || is_wide(outer, inner)) {
      insert(below, x, std::clamp(count_at(before, x) + other.counts()[i], inner, outer));
    }
  }
  header_->split_above = std::max(header_->split_above, 1.F);
  forget(max_horizon);
}

}  // namespace tailwatch
