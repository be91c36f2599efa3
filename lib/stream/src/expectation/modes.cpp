#include "expectation/modes.hpp"

#include <algorithm>
#include <array>

#include "support/simd.hpp"

namespace tailwatch {

bool Modes::open(Table table, std::size_t channels) {
  constexpr std::uint32_t most_groups = 1023;
  groups_ = 0;
  if (table.empty()) return true;
  TableReader reader(table);
  const auto groups = reader.value<std::uint32_t>();
  factors_ = reader.take<float>(channels * (1 + group_size * std::min(groups, most_groups))).data();
  if (!reader.finished() || groups > most_groups) return false;
  groups_ = static_cast<std::uint16_t>(groups);
  channels_ = static_cast<std::uint16_t>(channels);
  return true;
}

Modes::Nearest Modes::nearest(const float* levels, float near_enough) const {
  // Several groups are taken at once, so that no sum waits for another.
  constexpr std::size_t at_once = 4;
  return simd::run([&](auto unit) {
    Nearest best{1e12F, 0};
    for (std::size_t first = 0; first < groups_ && !(best.squared_distance <= near_enough);
         first += at_once) {
      const auto group_at = [&](std::size_t i) { return std::min<std::size_t>(first + i, groups_ - 1U); };
      std::array<float, at_once * group_size> distances;
      std::uint32_t nearer = 0;
      simd::for_lanes(unit, group_size, [&](auto at) {
        using Value = typename decltype(at)::Value;
        std::array<Value, at_once> sums{0.F, 0.F, 0.F, 0.F};
        for (std::size_t c = 0; c < channels_; ++c) {
          const Value level = levels[c] * factors_[c];
#pragma GCC unroll 4
          for (std::size_t i = 0; i < at_once; ++i) {
            const Value offset = at(group(group_at(i)) + group_size * c) - level;
            sums[i] = sums[i] + offset * offset;
          }
        }
#pragma GCC unroll 4
        for (std::size_t i = 0; i < at_once; ++i) {
          at.store(&distances[group_size * i], sums[i]);
          nearer |= simd::above(Value(best.squared_distance), sums[i]) << (group_size * i + at.first);
        }
      });
      for (; nearer != 0; nearer &= nearer - 1) {
        const auto place = static_cast<std::size_t>(std::countr_zero(nearer));
        const auto mode =
            static_cast<std::uint32_t>(group_size * group_at(place / group_size) + place % group_size);
        if (distances[place] < best.squared_distance) best = {distances[place], mode};
      }
    }
    return best;
  });
}

}  // namespace tailwatch
