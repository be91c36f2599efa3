#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tailwatch/fast_math.hpp"
#include "tailwatch/status.hpp"
#include "tailwatch/table.hpp"
#include "tailwatch/tail.hpp"

namespace tailwatch {

/// When a tail forgets, and where its gate stands. Values past the gate are counted one by one, and the bulk
/// under it is only sampled.
struct Gating {
  std::uint32_t horizon;       ///< Each time a tail has counted this many values, they weigh half as much.
  std::uint32_t one_in;        ///< The gate lets one value in this many past,
  std::uint32_t least_passed;  ///< and at least this many of those counted.
};

/// What is known of a tail beside its values.
struct TailPrior {
  float persistence = 1;   ///< About how many values in a row are alike.
  float least_scale = 0;   ///< See `TailView::fit`.
  float spread_share = 1;  ///< Likewise.
};

/// Streaming quantiles of both tails of each channel, in memory that the caller owns. It needs no range, unit
/// or sign; take a large offset off first if a float would lose the digits that matter.
class Margins {
 public:
  static constexpr std::size_t default_knots = 64;

  static constexpr std::size_t memory_needed(std::size_t channels, std::size_t knots = default_knots,
                                             Sides sides = Sides::both) {
    return static_cast<std::size_t>(sides) * channels *
           (sizeof(float) + sizeof(RankCurve) + TailView::bytes(knots));
  }

  /// `memory` is aligned to four, and holds `memory_needed(channels, knots)` bytes.
  Margins(std::span<std::byte> memory, std::size_t channels, std::size_t knots = default_knots);
  /// Takes up the margins that are already in `memory`, which has no pointers and can be saved as it is.
  static Margins view(std::byte* memory, std::size_t channels, std::size_t knots, Sides sides) {
    return {memory, channels, knots, sides};
  }
  /// Whether memory from outside holds margins.
  [[nodiscard]] bool valid() const;

  /// Each time a channel has counted this many values, all that it has counted weighs half as much.
  void forget_after(std::uint32_t horizon);
  /// Frozen margins standardise samples and learn nothing from them.
  void freeze(bool frozen) { frozen_ = frozen; }

  /// Learns from one sample or from several in a row. NaN is a missing value.
  void update(std::span<const float> samples);

  /// As `update`, and writes each sample's radius: the largest `V` of its channels and tails, taken before
  /// the sample is learnt. A sample that is proved to have a radius under `ordinary_radius` gets 1.
  void standardise(std::span<const float> samples, std::span<float> radii);
  static constexpr float ordinary_radius = 80;

  /// `V = 1 / tail probability`; 1 for a missing value.
  [[nodiscard]] float rank(std::size_t channel, float x, Side side = Side::upper) const;
  [[nodiscard]] TailView tail(std::size_t channel, Side side) const { return at(index(channel, side)); }

  /// Adds what other margins of as many channels have counted.
  Status merge(const Margins& other);

  /// The sketches, upper tails first.
  [[nodiscard]] Table sketches() const { return {sketches_, tails_ * TailView::bytes(knots_)}; }

  // `update` is made of the steps below. A monitor calls them itself, since it learns late or not at all. A
  // tail's index is its channel's, plus the number of channels for a lower one.

  [[nodiscard]] std::size_t channels() const { return channels_; }
  [[nodiscard]] std::size_t tails() const { return tails_; }
  [[nodiscard]] std::size_t channel_of(std::size_t tail) const {
    return tail < channels_ ? tail : tail - channels_;
  }
  /// A sample's value as that tail counts it.
  [[nodiscard]] float value_in(std::size_t tail, const float* sample) const {
    return tail < channels_ ? sample[tail] : -sample[tail - channels_];
  }
  [[nodiscard]] Tail at(std::size_t tail) const {
    return {sketches_ + tail * TailView::bytes(knots_), knots_};
  }
  [[nodiscard]] float* gates() const { return gates_; }

  /// Empties a tail. Until it is refreshed, every value is past its gate and has a `log_rank` of 0.
  void clear(std::size_t tail);
  /// Lets a tail forget, and sets its gate afresh. Returns how many of its values are past the gate.
  std::uint32_t refresh(std::size_t tail, const Gating& gating);
  /// Fits the curve that `log_rank` reads, to a tail that has `passed` values past its gate. It is anchored
  /// where a few separate excursions have reached, and at one value in `anchor_one_in` or further out.
  void refit(std::size_t tail, std::uint32_t passed, std::uint32_t anchor_one_in, const TailPrior& prior);

  /// `log2(V)` from a tail's gate outwards, as two straight pieces that meet at the threshold of its fit.
  struct RankCurve {
    TailFit fit;
    float inner_slope;
    float independent;  ///< How many independent values the tail rests on.

    [[nodiscard]] float log_rank(float x) const {
      const float beyond = x - fit.threshold;
      return fit.log_rank + beyond * (std::signbit(beyond) ? inner_slope : fit.slope);
    }
  };
  [[nodiscard]] RankCurve& curve(std::size_t tail) const { return curves_[tail]; }

 private:
  Margins(std::byte* memory, std::size_t channels, std::size_t knots, Sides sides);
  void take(std::span<const float> samples, float* radii);
  void take_run(const float* run, std::size_t rows, float* radii);
  [[gnu::noinline]] void take_exceedance(std::size_t tail, const float* sample, float* radius);
  void take_bulk(const float* sample, std::uint32_t weight);
  [[nodiscard]] Gating own_gating() const;
  [[nodiscard]] std::size_t index(std::size_t channel, Side side) const {
    return side == Side::upper ? channel : channels_ + channel;
  }

  float* gates_;
  RankCurve* curves_;
  std::byte* sketches_;
  std::uint32_t channels_;
  std::uint32_t tails_;
  std::uint8_t knots_;
  bool frozen_ = false;
  std::uint8_t ticks_ = 0;
  BulkSampler sampler_{1, 1, 0};
  std::uint32_t seen_ = 0;
  std::uint32_t horizon_ = TailView::max_horizon;
};

/// The margins of a model's training rows, used in place from a table.
class FrozenMargins {
 public:
  struct Header {
    std::uint32_t knots;
    std::uint32_t sides;  ///< 1 for upper tails alone, 2 for both.
  };

  static std::optional<FrozenMargins> open(Table table, std::size_t channels);

  [[nodiscard]] bool two_sided() const { return header_.sides == 2; }
  /// `V = 1 / tail probability`: at least 1, finite, and 1 for a missing value or a side that is not kept.
  [[nodiscard]] float rank(std::size_t channel, float x, Side side = Side::upper) const;

 private:
  FrozenMargins(Header header, const std::byte* sketches, std::size_t channels)
      : header_(header), sketches_(sketches), channels_(channels) {}
  [[nodiscard]] TailView at(std::size_t index) const {
    return {sketches_ + index * TailView::bytes(header_.knots), header_.knots};
  }

  Header header_;
  const std::byte* sketches_;
  std::size_t channels_;
};

}  // namespace tailwatch
