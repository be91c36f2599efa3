#pragma once

// A loop over channels is written once, for values that are Highway's vectors or plain floats. On x86 it is
// compiled for AVX2, for SSSE3 and for neither, and the processor chooses; on Cortex-A, for NEON. A
// microcontroller gets floats, and needs no Highway. All give the same results.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tailwatch/fast_math.hpp"

#if (defined(__SSE2__) || (defined(__ARM_NEON) && defined(__ARM_FP16_FORMAT_IEEE))) && \
    __has_include(<hwy/highway.h>)
#ifdef __SSE2__
#define HWY_DISABLED_TARGETS (HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL)
#define HWY_DISABLE_PCLMUL_AES
#else
#define HWY_COMPILE_ONLY_STATIC
#endif
#define HWY_TARGET_INCLUDE "support/vectors-inl.hpp"
#include <hwy/foreach_target.h>

#include "support/vectors-inl.hpp"
#endif

/// A build for size would otherwise make a call of each step of a loop.
#define TAILWATCH_INLINE [[gnu::always_inline]] inline

namespace tailwatch::simd {

// Operations, beside `+ - * /`. A second operand may be a plain float.

template <class V>
using Same = std::type_identity_t<V>;

template <class V>
V abs(const V& x) {
  return x.abs();
}
template <class V>
V min(const V& a, const Same<V>& b) {
  return a.min(b);
}
template <class V>
V max(const V& a, const Same<V>& b) {
  return a.max(b);
}
/// `x` within `±limit`, which is not negative.
template <class V>
V clip(const V& x, const Same<V>& limit) {
  return x.min(limit).max(-limit);
}
template <class V>
V if_above(const V& x, const Same<V>& limit, const Same<V>& then, const Same<V>& otherwise) {
  return x.if_above(limit, then, otherwise);
}
template <class V>
V if_equal(const V& x, const Same<V>& other, const Same<V>& then, const Same<V>& otherwise) {
  return x.if_equal(other, then, otherwise);
}
/// Bit i is set if lane i is above its limit.
template <class V>
std::uint32_t above(const V& x, const Same<V>& limit) {
  return x.above(limit);
}
/// Whether every lane is a number within `±limit`.
template <class V>
bool within(const V& x, float limit) {
  return x.within(limit);
}
template <class V>
float largest(const V& x) {
  return x.largest();
}
/// `function` of one lane after another, for what is rare.
template <class V, class Function>
V each(const V& x, Function function) {
  std::array<float, V::width> lanes;
  x.store(lanes.data());
  for (float& lane : lanes) lane = function(lane);
  return V::load(lanes.data());
}

TAILWATCH_INLINE float abs(float x) { return __builtin_fabsf(x); }
TAILWATCH_INLINE float min(float a, float b) { return is_above(a, b) ? b : a; }
TAILWATCH_INLINE float max(float a, float b) { return is_above(b, a) ? b : a; }
TAILWATCH_INLINE float clip(float x, float limit) {
  return is_above(abs(x), limit) ? __builtin_copysignf(limit, x) : x;
}
TAILWATCH_INLINE float if_above(float x, float limit, float then, float otherwise) {
  return is_above(x, limit) ? then : otherwise;
}
TAILWATCH_INLINE float if_equal(float x, float other, float then, float otherwise) {
  return x == other ? then : otherwise;
}
TAILWATCH_INLINE std::uint32_t above(float x, float limit) { return is_above(x, limit) ? 1 : 0; }
TAILWATCH_INLINE bool within(float x, float limit) { return magnitude_bits(x) <= magnitude_bits(limit); }
TAILWATCH_INLINE float largest(float x) { return x; }
template <class Function>
TAILWATCH_INLINE float each(float x, Function function) {
  return function(x);
}

/// The channels from `first` on that a `V` holds. `at(array)` loads them, and `at.store(array, x)` stores
/// them.
template <class V>
struct Lanes {
  using Value = V;
  static constexpr std::size_t width = V::width;
  std::size_t first;

  V operator()(const float* array) const { return V::load(array + first); }
  void store(float* array, const V& x) const { x.store(array + first); }
};

template <>
struct Lanes<float> {
  using Value = float;
  static constexpr std::size_t width = 1;
  std::size_t first;

  TAILWATCH_INLINE float operator()(const float* array) const { return array[first]; }
  TAILWATCH_INLINE void store(float* array, float x) const { array[first] = x; }
};

struct Scalar {
  static constexpr std::size_t width = 1;

  template <class Job, class... Arguments>
  [[gnu::flatten, gnu::noinline]] static auto run(Job job, Arguments... arguments) {
    return job(Scalar(), arguments...);
  }
};

#if defined(HWY_TARGETS) && defined(__SSE2__)
inline constexpr bool has_vectors = true;

/// Calls `use(unit)` with the widest unit that the processor has. Before the program's constructors have run,
/// that is the scalar one.
template <class Use>
TAILWATCH_INLINE auto choose_unit(Use use) {
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) [[likely]]
    return use(N_AVX2::Unit());
#endif
#if HWY_TARGETS & HWY_SSSE3
  if (__builtin_cpu_supports("ssse3")) return use(N_SSSE3::Unit());
#endif
  return use(Scalar());
}
#elif defined(HWY_TARGETS) && HWY_STATIC_TARGET == HWY_NEON
inline constexpr bool has_vectors = true;

template <class Use>
TAILWATCH_INLINE auto choose_unit(Use use) {
  return use(N_NEON::Unit());
}
#else
inline constexpr bool has_vectors = false;

template <class Use>
TAILWATCH_INLINE auto choose_unit(Use use) {
  return use(Scalar());
}
#endif

/// Calls `job(unit, arguments...)`, compiled for the widest unit, with all that it calls inlined.
template <class Job, class... Arguments>
TAILWATCH_INLINE auto run(Job job, Arguments... arguments) {
  return choose_unit([&](auto unit) __attribute__((always_inline)) { return unit.run(job, arguments...); });
}

/// Within a job: calls `step(lanes)` on all of `count` channels, as many at a time as may be.
template <class Unit, class Step>
void for_lanes(Unit /*unit*/, std::size_t count, Step step) {
  if constexpr (Unit::width == 1) {
    if (count == 0) return;
    // A build for size keeps what the steps share in registers only if the test comes last.
    std::size_t c = 0;
    do {
      step(Lanes<float>{c});
    } while (++c != count);
  } else {
    const std::size_t whole = count / Unit::width * Unit::width;
    for (std::size_t c = 0; c != whole; c += Unit::width)
      step(Lanes<typename Unit::template Vector<Unit::width>>{c});
    if (whole == count) [[likely]]
      return;
    if (Unit::width > 4 && (count & 4) != 0) step(Lanes<typename Unit::template Vector<4>>{whole});
    if ((count & 2) != 0) step(Lanes<typename Unit::template Vector<2>>{count / 4 * 4});
    if ((count & 1) != 0) step(Lanes<float>{count - 1});
  }
}

/// The same as a job of its own.
template <class Step>
void for_lanes(std::size_t count, Step step) {
  run([&](auto unit) { for_lanes(unit, count, step); });
}

}  // namespace tailwatch::simd
