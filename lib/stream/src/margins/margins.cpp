#include "tailwatch/margins.hpp"

#include <algorithm>
#include <array>

#include "margins/gates.hpp"
#include "tailwatch/fast_math.hpp"

namespace tailwatch {
namespace {

/// At least this many of the largest values are counted one by one, however few have been seen.
constexpr std::uint32_t exact_values = 256;
/// The bulk is thinned to about this many samples, but never to fewer than one in `longest_bulk_stride`.
constexpr std::uint32_t bulk_samples = 4096;
constexpr std::uint32_t longest_bulk_stride = 512;
/// The most samples that are compared with the gates in one go; a row's number fits in a byte.
constexpr std::size_t longest_run = 256;

/// A fit starts where this many separate excursions, and at least `fewest_past_anchor` values, have reached,
/// so that one or two faults do not set it.
constexpr float anchor_excursions = 10;
constexpr std::uint32_t fewest_past_anchor = 3;
/// A tail that rests on this few independent values is taken to be twice as wide as it looks.
constexpr float prior_weight = 8;
/// Keeps the slope finite for a tail whose values are all the same.
constexpr float smallest_scale = 1e-3F;

float rank_on_side(const TailView& tail, float x, Side side) {
  return is_missing(x) ? 1 : tail.rank(limited(side == Side::upper ? x : -x, largest_value));
}

}  // namespace

Margins::Margins(std::byte* memory, std::size_t channels, std::size_t knots, Sides sides)
    : gates_(reinterpret_cast<float*>(memory)),
      channels_(static_cast<std::uint32_t>(channels)),
      tails_(channels_ * static_cast<std::uint32_t>(sides)),
      knots_(static_cast<std::uint8_t>(knots)) {
  curves_ = reinterpret_cast<RankCurve*>(gates_ + tails_);
  sketches_ = reinterpret_cast<std::byte*>(curves_ + tails_);
}

Margins::Margins(std::span<std::byte> memory, std::size_t channels, std::size_t knots)
    : Margins(memory.data(), channels, knots, Sides::both) {
  for (std::size_t i = 0; i < tails_; ++i) clear(i);
}

bool Margins::valid() const {
  for (std::size_t i = 0; i < tails_; ++i) {
    if (!at(i).valid()) return false;
  }
  return true;
}

void Margins::clear(std::size_t tail) {
  at(tail).clear();
  gates_[tail] = -infinity;
  curves_[tail] = {};
}

std::uint32_t Margins::refresh(std::size_t tail, const Gating& gating) {
  Tail sketch = at(tail);
  sketch.forget(gating.horizon);
  const std::uint32_t passed = std::max(sketch.count() / gating.one_in, gating.least_passed);
  gates_[tail] = sketch.quantile(passed);
  return passed;
}

void Margins::refit(std::size_t tail, std::uint32_t passed, std::uint32_t anchor_one_in,
                    const TailPrior& prior) {
  const Tail sketch = at(tail);
  const auto excursions = static_cast<std::uint32_t>(std::min(1e6F, anchor_excursions * prior.persistence));
  const std::uint32_t anchor =
      std::max(std::min(excursions, sketch.count() / anchor_one_in), fewest_past_anchor);
  RankCurve& curve = curves_[tail];
  curve.fit = sketch.fit(anchor, std::max(smallest_scale, prior.least_scale), prior.spread_share);
  curve.independent = static_cast<float>(sketch.count()) / prior.persistence;
  curve.fit.slope *= curve.independent / (curve.independent + prior_weight);
  const std::int32_t inner_bits =
      count_log2(static_cast<std::int32_t>(passed)) - count_log2(static_cast<std::int32_t>(anchor));
  curve.inner_slope =
      static_cast<float>(inner_bits) * count_log_unit / (curve.fit.threshold - gates_[tail] + 1e-6F);
}

Gating Margins::own_gating() const {
  return {horizon_, static_cast<std::uint32_t>(ordinary_radius), exact_values};
}

void Margins::forget_after(std::uint32_t horizon) {
  horizon_ = std::clamp<std::uint32_t>(horizon, 16, TailView::max_horizon);
}

void Margins::update(std::span<const float> samples) { take(samples, nullptr); }

void Margins::standardise(std::span<const float> samples, std::span<float> radii) {
  take(samples.first(std::min<std::size_t>(samples.size(), radii.size() * channels_)), radii.data());
}

void Margins::take(std::span<const float> samples, float* radii) {
  const float* run = samples.data();
  for (std::size_t left = samples.size() / channels_; left != 0;) {
    // Gates move only on the sampler's ticks, so until the next one each channel can be taken by itself.
    const std::size_t rows = std::min<std::size_t>({left, longest_run, frozen_ ? left : sampler_.countdown});
    if (radii != nullptr) std::fill_n(radii, rows, 1.F);
    take_run(run, rows, radii);
    run += rows * channels_;
    left -= rows;
    if (radii != nullptr) radii += rows;
    if (frozen_) continue;
    sampler_.countdown -= static_cast<std::uint32_t>(rows - 1);
    if (const std::uint32_t weight = sampler_.tick(); weight != 0) take_bulk(run - channels_, weight);
  }
}

void Margins::take_exceedance(std::size_t tail, const float* sample, float* radius) {
  const float x = limited(value_in(tail, sample), largest_value);
  if (is_missing(x)) return;
  if (radius != nullptr) *radius = std::max(*radius, at(tail).rank(x));
  if (!frozen_) at(tail).add(x);
}

void Margins::take_run(const float* run, std::size_t rows, float* radii) {
  simd::for_lanes(channels_, [&](auto lanes) {
    // Which values are past their gates cannot be predicted, so they are listed without a branch.
    struct Listed {
      std::uint16_t row;
      std::uint16_t past;
    };
    std::array<Listed, longest_run> listed;
    std::size_t count = 0;
    const Margins own = *this;
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint32_t past = past_gates(own, lanes, lanes(run + row * own.channels_));
      listed[count] = {static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(past)};
      count += past != 0 ? 1U : 0U;
    }
    for (const auto [row, past] : std::span(listed).first(count)) {
      for_each_tail(own, lanes.first, past, [&, row = row](std::size_t tail) {
        take_exceedance(tail, run + row * own.channels_, radii != nullptr ? radii + row : nullptr);
      });
    }
  });
}

void Margins::take_bulk(const float* sample, std::uint32_t weight) {
  // Gates move slowly once they rest on many values.
  const bool refreshing = seen_ < 2 * exact_values || ++ticks_ % 8 == 0;
  for (std::size_t i = 0; i < tails_; ++i) {
    const float x = value_in(i, sample);
    if (x <= gates_[i]) at(i).add(limited(x, largest_value), weight);
    if (refreshing) refresh(i, own_gating());
  }
  seen_ = std::min(seen_ + weight, horizon_);
  sampler_.schedule(std::clamp<std::uint32_t>(seen_ / bulk_samples, 1, longest_bulk_stride));
}

float Margins::rank(std::size_t channel, float x, Side side) const {
  return rank_on_side(tail(channel, side), x, side);
}

Status Margins::merge(const Margins& other) {
  if (other.channels_ != channels_ || other.tails_ != tails_ || &other == this) return Status::mismatch;
  for (std::size_t i = 0; i < tails_; ++i) {
    at(i).merge(other.at(i));
    refresh(i, own_gating());
  }
  seen_ = std::min(seen_ + other.seen_, horizon_);
  return Status::ok;
}

std::optional<FrozenMargins> FrozenMargins::open(Table table, std::size_t channels) {
  TableReader reader(table);
  const auto header = reader.value<Header>();
  if (!TailView::valid_knots(header.knots) || header.sides < 1 || header.sides > 2) return {};
  const std::size_t tails = header.sides * channels;
  const FrozenMargins margins(header, reader.take<std::byte>(tails * TailView::bytes(header.knots)).data(),
                              channels);
  if (!reader.finished()) return {};
  for (std::size_t i = 0; i < tails; ++i) {
    if (!margins.at(i).valid()) return {};
  }
  return margins;
}

float FrozenMargins::rank(std::size_t channel, float x, Side side) const {
  if (side == Side::upper) return rank_on_side(at(channel), x, side);
  return two_sided() ? rank_on_side(at(channels_ + channel), x, side) : 1;
}

}  // namespace tailwatch
