// Highway includes this file once for each instruction set, so it has no guard. Only simd.hpp includes it.
//
// Highway's own operations can be called only from code that is compiled for their instruction set. These
// wrappers can be called from any, so that a stage's loop is an ordinary template; `Unit::run` then inlines
// the whole loop into one function that is compiled for the set.

#include <hwy/highway.h>

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

HWY_BEFORE_NAMESPACE();
namespace tailwatch::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <std::size_t N>
class Floats {
  using Tag = hn::FixedTag<float, N>;
  using Native = hn::Vec<Tag>;

 public:
  static constexpr std::size_t width = N;

  Floats(float x) : v_(hn::Set(Tag(), x)) {}
  // Not trivial, so that a call that is not inlined passes it in memory, whatever its instruction set.
  Floats(const Floats& other) : v_(other.v_) {}           // NOLINT(modernize-use-equals-default)
  void operator=(const Floats& other) { v_ = other.v_; }  // NOLINT(bugprone-unhandled-self-assignment)

  static Floats load(const float* from) { return Floats(hn::LoadU(Tag(), from)); }
  void store(float* to) const { hn::StoreU(v_, Tag(), to); }

  Floats operator-() const { return Floats(hn::Neg(v_)); }
  Floats operator+(const Floats& other) const { return Floats(hn::Add(v_, other.v_)); }
  Floats operator-(const Floats& other) const { return Floats(hn::Sub(v_, other.v_)); }
  Floats operator*(const Floats& other) const { return Floats(hn::Mul(v_, other.v_)); }
  Floats operator/(const Floats& other) const { return Floats(hn::Div(v_, other.v_)); }
  [[nodiscard]] Floats abs() const { return Floats(hn::Abs(v_)); }
  [[nodiscard]] Floats min(const Floats& other) const { return Floats(hn::Min(v_, other.v_)); }
  [[nodiscard]] Floats max(const Floats& other) const { return Floats(hn::Max(v_, other.v_)); }
  [[nodiscard]] float largest() const { return hn::GetLane(hn::MaxOfLanes(Tag(), v_)); }

  [[nodiscard]] Floats if_above(const Floats& limit, const Floats& then, const Floats& otherwise) const {
    return Floats(hn::IfThenElse(hn::Gt(v_, limit.v_), then.v_, otherwise.v_));
  }
  [[nodiscard]] Floats if_equal(const Floats& other, const Floats& then, const Floats& otherwise) const {
    return Floats(hn::IfThenElse(hn::Eq(v_, other.v_), then.v_, otherwise.v_));
  }
  [[nodiscard]] std::uint32_t above(const Floats& limit) const { return bits(hn::Gt(v_, limit.v_)); }
  [[nodiscard]] bool within(const Floats& limit) const {
    return hn::AllTrue(Tag(), hn::Le(hn::Abs(v_), limit.v_));
  }

  /// Adds `added` to each of the counts whose lane is at most `limit`, and returns how many those are.
  std::size_t add_where_at_most(const Floats& limit, std::int32_t* counts, std::int32_t added) const {
    const hn::RebindToSigned<Tag> ints;
    const auto reached = hn::RebindMask(ints, hn::Le(v_, limit.v_));
    hn::StoreU(hn::Add(hn::LoadU(ints, counts), hn::IfThenElseZero(reached, hn::Set(ints, added))), ints,
               counts);
    return hn::CountTrue(ints, reached);
  }

 private:
  explicit Floats(const Native& v) : v_(v) {}
  static std::uint32_t bits(const hn::Mask<Tag>& mask) {
    std::uint8_t bytes[8];
    hn::StoreMaskBits(Tag(), mask, bytes);
    return bytes[0];
  }

  Native v_;
};

struct Unit {
  static constexpr std::size_t width = HWY_TARGET <= HWY_AVX2 ? 8 : 4;
  template <std::size_t N>
  using Vector = Floats<N>;

  template <class Job, class... Arguments>
  [[gnu::flatten, gnu::noinline]] static auto run(Job job, Arguments... arguments) {
    return job(Unit(), arguments...);
  }
};

}  // namespace tailwatch::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
