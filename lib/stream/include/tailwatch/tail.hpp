#pragma once

#include <cstddef>
#include <cstdint>

namespace tailwatch {

enum class Side : std::uint8_t { upper, lower };
/// How many tails of each channel are kept.
enum class Sides : std::uint8_t { upper = 1, both = 2 };

/// How a tail goes on past a threshold: the generalised Pareto law of peaks over a threshold.
struct TailFit {
  float threshold;
  float log_rank;  ///< `log2(V)` at the threshold.
  float slope;     ///< Bits for each unit past it.

  /// `log2(V)` if the tail is exponential.
  [[nodiscard]] float at(float x) const { return log_rank + (x - threshold) * slope; }
  /// The same for a heavy tail, whose scale grows as `V` to the power `shape`.
  [[nodiscard]] float at(float x, float shape) const;
};

/// The upper tail of a stream of values, as sorted knots that each count the values at or above them. Knots
/// are split and merged to keep their counts evenly spaced in logs, which bounds the relative error of a tail
/// probability. A lower tail is the upper tail of the negated values.
///
/// This is a view: `bytes(knots)` of memory elsewhere hold the sketch. Values must be within `largest_value`.
class TailView {
 public:
  /// Counts are in sixteenths of a value, so that forgetting wears a lone extreme down gradually.
  static constexpr std::int32_t unit = 16;
  /// The longest horizon, in values, that the counts can hold.
  static constexpr std::uint32_t max_horizon = 1U << 25;

  static constexpr std::size_t bytes(std::size_t knots) { return sizeof(Header) + 8 * knots; }
  static constexpr bool valid_knots(std::size_t knots) {
    return knots >= 8 && knots <= 128 && knots % 4 == 0;
  }

  TailView(const std::byte* memory, std::size_t knots)
      : header_(reinterpret_cast<Header*>(const_cast<std::byte*>(memory))),
        counts_(reinterpret_cast<std::int32_t*>(values() + knots)) {}

  /// Whether memory from outside holds a sketch.
  [[nodiscard]] bool valid() const;
  /// How many values it stands for.
  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(header_->total) / unit; }

  /// `V = (n + 1) / (1 + #{X ≥ x})`. Past the largest value seen, the tail goes on as a generalised Pareto
  /// law.
  [[nodiscard]] float rank(float x) const;

  /// `log2(V)` by the counts alone, which stops rising at the largest value seen.
  [[nodiscard]] float log_rank(float x) const { return interpolate(x, knots_up_to(x)); }

  /// The tail past the value that `exceeding` of the values reach, so that fewer outliers than that change
  /// nothing. It is for values on a scale where 0 is typical and the tail is at most exponential, and needs
  /// more than twice `exceeding` values. However bounded they look, a bit takes at least `least_scale`, and
  /// at least what it would in a normal law that has `spread_share` of the threshold in its spread.
  [[nodiscard]] TailFit fit(std::uint32_t exceeding, float least_scale, float spread_share = 1) const;

  /// The value that `exceeding` of the values reach; below every value if there are too few.
  [[nodiscard]] float quantile(std::uint32_t exceeding) const;

 protected:
  struct Header {
    std::int32_t total;
    std::uint32_t size;
    float split_above;  ///< The ratio of neighbouring counts past which a new knot is worth an old one.
  };

  [[nodiscard]] float* values() const { return reinterpret_cast<float*>(header_ + 1); }
  [[nodiscard]] std::int32_t* counts() const { return counts_; }
  [[nodiscard]] std::size_t knots() const {
    return static_cast<std::size_t>(reinterpret_cast<float*>(counts_) - values());
  }
  [[nodiscard]] std::size_t knots_up_to(float x) const;
  /// `log2(V)` of a value with `below` knots at or under it, and not past the last.
  [[nodiscard]] float interpolate(float x, std::size_t below) const;
  /// The highest knot from `from` down whose count reaches `least`, or else the lowest.
  [[nodiscard]] std::size_t knot_reaching(std::int32_t least, std::size_t from) const;
  /// How far `x` lies from knot `i` to the next, from 0 to 1.
  [[nodiscard]] float part_past(std::size_t i, float x) const {
    return (x - values()[i]) / (values()[i + 1] - values()[i]);
  }
  /// How many values are above knot `i`, which is not the last: the one that made it is not.
  [[nodiscard]] std::int32_t count_above(std::size_t i) const;
  /// How many values reach `part` of the way from knot `i` to the next.
  [[nodiscard]] std::int32_t count_between(std::size_t i, float part) const;

  /// A stretch of the tail over which a slope is measured.
  struct Span {
    float high;
    float low;
    std::uint32_t exceeding_low;
    float bits;
  };
  [[nodiscard]] Span span_under(std::uint32_t exceeding) const;

  Header* header_;
  std::int32_t* counts_;

  friend class Tail;
};

class Tail : public TailView {
 public:
  Tail(std::byte* memory, std::size_t knots) : TailView(memory, knots) {}

  [[nodiscard]] std::byte* memory() const { return reinterpret_cast<std::byte*>(header_); }
  void clear();
  /// Counts `x`, `weight` times over. Moving a knot costs several times as much as counting, and happens only
  /// if `may_move`. Returns whether one was moved.
  bool add(float x, std::uint32_t weight = 1, bool may_move = true);
  /// Halves every count while there are more than `horizon` values.
  void forget(std::uint32_t horizon);
  /// Adds what another sketch has counted.
  void merge(const TailView& other);

 private:
  [[nodiscard]] bool is_wide(std::int32_t outer, std::int32_t inner) const;
  void insert(std::size_t at, float x, std::int32_t count);
  [[nodiscard]] static std::int32_t count_at(const TailView& tail, float x);
};

/// Picks the samples that stand in for the bulk of a stream. Values past a tail's gate are all counted; the
/// others only in these samples, with the weight of those skipped. The gaps vary so as not to beat with a
/// cycle.
struct BulkSampler {
  std::uint32_t countdown;
  std::uint32_t gap;
  std::uint32_t random;

  /// How many samples this one stands for; mostly 0.
  std::uint32_t tick() { return countdown-- > 1 ? 0 : gap; }

  /// After a tick: the next is about `stride` samples on.
  void schedule(std::uint32_t stride) {
    random = random * 1664525U + 1013904223U;
    countdown = gap = stride / 2 + 1 + (((random >> 16) * (stride & ~1U)) >> 16);
  }
};

}  // namespace tailwatch
