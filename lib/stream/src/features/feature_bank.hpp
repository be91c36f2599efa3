#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>

#include "features/all.hpp"
#include "features/measure.hpp"

namespace tailwatch {

/// A size that is past its gate.
struct Exceedance {
  std::uint8_t feature;  ///< Its place in `feature_specs`.
  std::uint8_t channel;
  std::uint16_t tail;
  float value;
};

/// The features of a monitor's shape, each with its margins.
class FeatureBank {
 public:
  /// `code` has every feature of the shape.
  FeatureBank(Memory& memory, std::span<const tailwatch_feature* const> code, Table modes,
              const FrontEnd& front_end, const Expectation& expectation);
  FeatureBank(const FeatureBank&) = delete;
  FeatureBank& operator=(const FeatureBank&) = delete;

  /// Returns whether any size is past its gate.
  template <class Unit>
  bool measure(Unit unit, bool exact) {
    signals_.exact = exact;
    if (signals_.front_end.gaps_changed()) bridge_gaps();
    if constexpr (Unit::width > 1) {
      return measure_together(unit, std::make_index_sequence<feature_specs.size()>());
    } else {
      bool any = false;
      for (Feature* feature : all()) any |= feature->measure(flags_);
      return any;
    }
  }
  /// Those sizes. They last until the next sample.
  std::span<const Exceedance> exceedances();

  /// How near the sample is to having any evidence: 0 if it is wholly typical, and about 1 at a gate.
  [[nodiscard]] float nearness() const;
  /// `V` of the level that is nearest to its gate, for a sample with no evidence.
  [[nodiscard]] float ordinary_radius() const;

  void follow(const float* moves);
  void restart();
  void calm();

  [[nodiscard]] std::span<Feature* const> all() const { return {features_.data(), count_}; }
  /// `place` is that in `feature_specs` of a feature that the shape has.
  [[nodiscard]] Feature& operator[](std::size_t place) const { return *by_place_[place]; }
  [[nodiscard]] Feature& level() const { return *features_[0]; }
  /// Null if the shape lacks it.
  [[nodiscard]] Feature* find(FeatureId id) const;
  [[nodiscard]] const Signals& signals() const { return signals_; }

 private:
#define TAILWATCH_MEASURED(name, type, ...) , Measured<type, FeatureId::name>
  template <std::size_t Place>
  using TypeAt = std::tuple_element_t<Place + 1, std::tuple<void TAILWATCH_FEATURES(TAILWATCH_MEASURED)>>;
#undef TAILWATCH_MEASURED

  /// With vectors, a feature's work is less than a call's, so one loop does that of them all.
  template <class Unit, std::size_t... Place>
  bool measure_together(Unit unit, std::index_sequence<Place...> /*places*/) {
    bool any = false;
    simd::for_lanes(unit, level().margins.channels(), [&](auto at) {
      const std::array past{measure_lanes<TypeAt<Place>>(at)...};
      if ((past[Place] | ...) == 0) [[likely]]
        return;
      (flags_.set(Place, at.first, past[Place]), ...);
      any = true;
    });
    ((any |=
      TypeAt<Place>::spec.tails == 0 && by_place_[Place] != nullptr && by_place_[Place]->measure(flags_)),
     ...);
    return any;
  }
  template <class T, class Lanes>
  std::uint32_t measure_lanes(Lanes at) {
    if constexpr (T::spec.tails != 0) {
      if (auto* const feature = static_cast<T*>(by_place_[T::place]); feature != nullptr) [[likely]]
        return feature->measure_lanes(at);
    }
    return 0;
  }
  [[gnu::noinline]] void bridge_gaps();

  Signals signals_;
  GateFlags flags_;
  Exceedance* exceedances_;
  std::array<Feature*, feature_specs.size()> by_place_{};
  std::array<Feature*, feature_specs.size()> features_{};
  std::size_t count_ = 0;
};

/// Null if `code` lacks it.
const tailwatch_feature* find_code(std::span<const tailwatch_feature* const> code, FeatureId id);

}  // namespace tailwatch
