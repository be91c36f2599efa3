#pragma once

#include <cstddef>
#include <cstdint>

#include "support/memory.hpp"
#include "support/simd.hpp"

namespace tailwatch {

/// Sums samples into blocks of about a minute. All else that follows a routine works on blocks, and so costs
/// little however fast the samples come.
class Blocks {
 public:
  struct State {
    std::uint32_t length;   ///< Samples in a block.
    std::uint32_t samples;  ///< In this one so far.
  };

  Blocks(Arena& state, std::size_t channels)
      : state(*state.take<State>()),
        baselines(state.take<float>(channels)),
        sums(state.take<float>(channels)),
        changes(state.take<float>(channels)),
        previous(state.take<float>(channels)),
        channels_(channels) {}

  /// Returns whether the block is full.
  template <class Unit>
  bool take(Unit unit, const float* values) {
    simd::for_lanes(unit, channels_, [&](auto at) {
      const auto value = at(values);
      at.store(sums, at(sums) + (value - at(baselines)));
      at.store(changes, at(changes) + simd::abs(value - at(previous)));
      at.store(previous, value);
    });
    return ++state.samples >= state.length;
  }
  [[nodiscard]] bool full() const { return state.samples >= state.length; }

  State& state;
  float* baselines;  ///< Each channel's mean over days, less its origin.
  float* sums;       ///< Of its distances from there.
  float* changes;    ///< The sum of the sizes of its changes from sample to sample.
  float* previous;

 private:
  std::size_t channels_;
};

}  // namespace tailwatch
