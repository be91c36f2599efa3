#include "features/feature_bank.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#define TAILWATCH_FEATURE_CODE(name, type, ...)                 \
  constinit const tailwatch_feature tailwatch_##name##_feature{ \
      tailwatch::FeatureId::name, tailwatch::Measured<tailwatch::type, tailwatch::FeatureId::name>::make};
TAILWATCH_FEATURES(TAILWATCH_FEATURE_CODE)
#undef TAILWATCH_FEATURE_CODE

namespace tailwatch {

const tailwatch_feature* find_code(std::span<const tailwatch_feature* const> code, FeatureId id) {
  for (const tailwatch_feature* one : code) {
    if (one->id == id) return one;
  }
  return nullptr;
}

FeatureBank::FeatureBank(Memory& memory, std::span<const tailwatch_feature* const> code, Table modes,
                         const FrontEnd& front_end, const Expectation& expectation)
    : signals_{front_end,
               expectation.baselines,
               front_end.values(),
               expectation.baselines.levels(),
               expectation.relations.residuals(),
               expectation.roles.watched(),
               expectation.relations.usable()},
      flags_(memory),
      exceedances_(memory.scratch.take<Exceedance>(tail_count(memory.shape))) {
  const Shape& shape = memory.shape;
  for (const FeatureSpec& spec : feature_specs) {
    if (!has(shape.features, spec.id)) continue;
    Arena state = memory.section(section_of(spec.id));
    const std::size_t columns = spec.columns(shape.channels);
    std::byte* const margins =
        state.take<std::byte>(Margins::memory_needed(columns, shape.knots, spec.sides()));
    void* const room = memory.scratch.take_aligned(feature_object_size);
    FeatureSetup setup{signals_,
                       shape,
                       spec.id,
                       modes,
                       Margins::view(margins, columns, shape.knots, spec.sides()),
                       state,
                       memory.scratch.take<float>(shape.channels)};
    features_[count_++] = by_place_[place_of(spec.id)] = find_code(code, spec.id)->make(room, setup);
  }
}

void FeatureBank::bridge_gaps() {
  for (Feature* feature : all()) feature->bridge_gaps();
}

std::span<const Exceedance> FeatureBank::exceedances() {
  Exceedance* next = exceedances_;
  flags_.take_each([&](std::size_t place, Side side, std::size_t c) {
    const Feature& feature = *by_place_[place];
    const bool upper = side == Side::upper;
    *next = {static_cast<std::uint8_t>(place), static_cast<std::uint8_t>(c),
             static_cast<std::uint16_t>(upper ? c : c + feature.margins.channels()),
             feature.traits.sizes[c] * (upper ? 1.F : -1.F)};
    next += feature.has_size(c) ? 1 : 0;
  });
  return {exceedances_, next};
}

float FeatureBank::nearness() const {
  float of_channels = 0;
  float of_sample = 0;
  for (const Feature* feature : all()) {
    const Feature::Traits& traits = feature->traits;
    const Margins& margins = feature->margins;
    float nearest = 0;
    simd::for_lanes(traits.nearness_weight != 0 ? margins.channels() : 0, [&](auto at) {
      const auto size = at(traits.sizes) * at(traits.valid);
      const float* const lower = margins.gates() + (margins.tails() - margins.channels());
      const auto gate = simd::if_above(size, 0.F, at(margins.gates()), at(lower));
      nearest = simd::max(nearest, simd::largest(simd::abs(size) / (simd::abs(gate) + 1e-3F)));
    });
    float& total = traits.whole_sample ? of_sample : of_channels;
    total = simd::max(total, nearest * traits.nearness_weight);
  }
  return of_channels + of_sample;
}

float FeatureBank::ordinary_radius() const {
  const Margins& margins = level().margins;
  std::size_t highest = 0;
  float most = 0;
  for (std::size_t c = 0; c < margins.channels(); ++c) {
    const std::size_t tail = c + (std::signbit(signals_.levels[c]) ? margins.channels() : 0);
    const float ratio =
        std::abs(signals_.levels[c]) * level().traits.valid[c] / (std::abs(margins.gates()[tail]) + 1e-3F);
    highest = ratio > most ? tail : highest;
    most = std::max(most, ratio);
  }
  if (!(most > 0)) return 1;
  const auto floor = static_cast<float>(1U << level().traits.floor_bits);
  return std::min(margins.at(highest).rank(margins.value_in(highest, signals_.levels)), floor);
}

void FeatureBank::follow(const float* moves) {
  for (Feature* feature : all()) feature->follow(moves);
}

void FeatureBank::restart() {
  for (Feature* feature : all()) feature->restart();
}

void FeatureBank::calm() {
  for (Feature* feature : all()) feature->calm();
}

Feature* FeatureBank::find(FeatureId id) const {
  const std::size_t place = place_of(id);
  return place < by_place_.size() ? by_place_[place] : nullptr;
}

}  // namespace tailwatch
