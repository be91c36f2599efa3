#pragma once

// Logarithms and powers in plain single-precision arithmetic: small, quick, and the same on every core.

#include <bit>
#include <cstdint>
#include <limits>

namespace tailwatch {

inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float log10_of_2 = 0.30103F;
inline constexpr float log2_of_e = 1.442695F;

/// Values are clamped to this size, so that sums and differences of a few stay finite.
inline constexpr float largest_value = 1e37F;

[[gnu::always_inline]] constexpr std::uint32_t magnitude_bits(float x) {
  return __builtin_bit_cast(std::uint32_t, x) & 0x7fffffffU;
}
constexpr bool is_missing(float x) { return magnitude_bits(x) > 0x7f800000U; }
constexpr bool is_finite(float x) { return magnitude_bits(x) < 0x7f800000U; }

/// `x > limit`. A core with no floating-point unit compares bits, which spares it a library call; there the
/// answer for NaN follows its sign.
[[gnu::always_inline]] constexpr bool is_above(float x, float limit) {
#ifdef __SOFTFP__
  const auto a = __builtin_bit_cast(std::int32_t, x);
  const auto b = __builtin_bit_cast(std::int32_t, limit);
  return (a < 0 ? INT32_MIN - a : a) > (b < 0 ? INT32_MIN - b : b);
#else
  return x > limit;
#endif
}

/// `x` within `±limit`. NaN stays NaN.
constexpr float limited(float x, float limit) {
  if (magnitude_bits(x) <= magnitude_bits(limit) || is_missing(x)) return x;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(x) - magnitude_bits(x) + magnitude_bits(limit));
}

/// For a positive, normal `x`. Exact at powers of two, and within 3e-5 elsewhere.
constexpr float fast_log2(float x) {
  const auto bits = std::bit_cast<std::int32_t>(x);
  const float m = std::bit_cast<float>((bits & 0x007fffff) | 0x3f800000) - 1;
  const float bend = 0.4419170F + m * (-0.2671794F + m * (0.1484265F - m * 0.0451490F));
  return static_cast<float>((bits >> 23) - 127) + m + m * (1 - m) * bend;
}

constexpr float fast_ln(float x) { return fast_log2(x) * (1 / log2_of_e); }

/// `log2` of a positive count, in whole numbers alone, and in units of `count_log_unit`. Within 1e-4.
constexpr std::int32_t count_log2(std::int32_t count) {
  const int zeros = std::countl_zero(static_cast<std::uint32_t>(count));
  const auto fraction = static_cast<std::int32_t>(static_cast<std::uint32_t>(count) << zeros << 1 >> 12);
  const std::int32_t m = fraction >> 5;
  const std::int32_t bend = 14481 + (m * (-8755 + (m * (4864 - (m * 1479 >> 15)) >> 15)) >> 15);
  return ((31 - zeros) << 20) + fraction + ((m * (32768 - m) >> 13) * bend >> 12);
}
inline constexpr float count_log_unit = 0x1p-20F;

/// 2 to the power `x - less`, for an `x` that is not negative and a result that is normal. Exact at whole
/// numbers, and within 1e-5 of the value elsewhere.
constexpr float small_exp2(float x, std::int32_t less = 0) {
  const auto whole = static_cast<std::int32_t>(x);
  const float f = x - static_cast<float>(whole);
  const float bend = 0.3069677F + f * (0.0655881F + f * 0.0135557F);
  return std::bit_cast<float>((whole - less + 127) << 23) * (1 + f - f * (1 - f) * bend);
}

/// The same for any `x`. Saturates at 2^±126.
constexpr float fast_exp2(float x) { return small_exp2(is_missing(x) ? 127 : limited(x, 126) + 127, 127); }

/// Within 2e-5 of the value; 0 for anything that is not positive.
constexpr float fast_sqrt(float x) { return x > 1e-30F ? fast_exp2(fast_log2(x) / 2) : 0; }

}  // namespace tailwatch
