#pragma once

// The loop over channels that each feature gets from its line in feature_list.h.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

#include "features/feature.hpp"
#include "margins/gates.hpp"

namespace tailwatch {

class Routine;
class Standing;

/// A bit for each size that is past its gate. Between samples, all are clear.
class GateFlags {
 public:
  explicit GateFlags(Memory& memory)
      : size_(static_cast<std::uint16_t>(gate_flags_size(memory.shape.channels))),
        row_shift_(static_cast<std::uint16_t>(std::countr_zero(gate_flags_row(memory.shape.channels)))),
        bytes_(memory.scratch.take<Bits>(size_)) {}

  /// `place` is the feature's in `feature_specs`, and `past` is from `past_gates`.
  void set(std::size_t place, std::size_t first, std::uint32_t past) {
    add(bytes_[(2 * place << row_shift_) + first / 8], past << first % 8);
    add(bytes_[((2 * place + 1) << row_shift_) + first / 8], past >> lower_bits << first % 8);
  }

  /// Clears them, and calls `visit(place, side, channel)` for each that was set, in that order on every core.
  template <class Visit>
  void take_each(Visit visit) {
    for (std::size_t first = 0; first < size_; first += sizeof(std::size_t)) {
      std::size_t word = 0;
      std::memcpy(&word, bytes_ + first, sizeof word);
      std::memset(bytes_ + first, 0, sizeof word);
      for (; word != 0; word &= word - 1) {
        const std::size_t bit = 8 * first + static_cast<std::size_t>(std::countr_zero(word));
        const std::size_t row = bit / 8 >> row_shift_;
        visit(row / 2, static_cast<Side>(row % 2), bit - (8 * row << row_shift_));
      }
    }
  }

 private:
  /// Unlike a plain byte, it cannot be part of a pointer, which would have to be read again after each store.
  enum class Bits : std::uint8_t {};
  static void add(Bits& bits, std::uint32_t more) {
    bits = static_cast<Bits>(static_cast<std::uint8_t>(static_cast<std::uint32_t>(bits) | more));
  }

  std::uint16_t size_;
  std::uint16_t row_shift_;
  Bits* bytes_;
};

constexpr std::size_t place_of(FeatureId id) {
  std::size_t place = 0;
  while (place < feature_specs.size() && feature_specs[place].id != id) ++place;
  return place;
}

template <class T, FeatureId Id>
class Measured final : public T {
 public:
  static constexpr std::size_t place = place_of(Id);
  static constexpr FeatureSpec spec = feature_specs[place];

  using T::T;
  static Feature* make(void* room, FeatureSetup& setup) {
    static_assert(sizeof(Measured) <= feature_object_size, "keep what is large in the state or the scratch");
    return new (room) Measured(setup);
  }

  /// Stores the sizes of some lanes, and returns their `past_gates`.
  template <class Lanes>
  std::uint32_t measure_lanes(Lanes at) {
    const typename Lanes::Value sizes = this->size(at);
    at.store(this->traits.sizes, sizes);
    return past_gates(this->margins, at, sizes, spec.sides() == Sides::both);
  }

  [[gnu::flatten]] bool measure(GateFlags& flags) override {
    bool any = false;
    simd::for_lanes(simd::Scalar(), this->margins.channels(), [&](auto at) {
      if (const std::uint32_t past = measure_lanes(at); past != 0) [[unlikely]] {
        flags.set(place, at.first, past);
        any = true;
      }
    });
    return any;
  }
};

}  // namespace tailwatch

struct tailwatch_feature {
  tailwatch::FeatureId id;
  // One of these is set.
  tailwatch::Feature* (*make)(void* room, tailwatch::FeatureSetup& setup) = nullptr;
  tailwatch::Counters* (*make_counters)(tailwatch::Memory& memory) = nullptr;
  tailwatch::Routine* (*make_routine)(tailwatch::Memory& memory, const tailwatch::FrontEnd& front_end,
                                      const tailwatch::Standing& standing) = nullptr;
};
