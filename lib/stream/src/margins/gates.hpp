#pragma once

// The test that every value gets: whether it is past a gate of its margins.

#include <bit>
#include <cstddef>
#include <cstdint>

#include "support/simd.hpp"
#include "tailwatch/margins.hpp"

namespace tailwatch {

/// Where the bits of lower tails start, which is past the widest vector.
inline constexpr unsigned lower_bits = 8;

/// A bit for each tail of these lanes whose gate `values` are past.
template <class Lanes>
std::uint32_t past_gates(const Margins& margins, Lanes at, const typename Lanes::Value& values,
                         bool both_sides) {
  const std::uint32_t upper = simd::above(values, at(margins.gates()));
  return both_sides ? upper | simd::above(-values, at(margins.gates() + margins.channels())) << lower_bits
                    : upper;
}

template <class Lanes>
std::uint32_t past_gates(const Margins& margins, Lanes at, const typename Lanes::Value& values) {
  return past_gates(margins, at, values, margins.tails() != margins.channels());
}

/// Calls `visit(tail)` for each of those bits, whose lanes began at channel `first`.
template <class Visit>
void for_each_tail(const Margins& margins, std::size_t first, std::uint32_t past, Visit visit) {
  do {
    const auto bit = static_cast<std::size_t>(std::countr_zero(past));
    visit(first + bit % lower_bits + bit / lower_bits * margins.channels());
  } while ((past &= past - 1) != 0);
}

}  // namespace tailwatch
