#include "tailwatch/partition.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "support/simd.hpp"

namespace tailwatch {
namespace {

struct Peak {
  std::uint32_t place;
  float size;  ///< 0 unless the angle is finite and not vanishingly small.
};

// Sizes of floats order as their bits do, with NaN last, and a core with no FPU compares bits quickly.
Peak peak_of(std::span<const float> angle) {
  constexpr std::uint32_t smallest = std::bit_cast<std::uint32_t>(1e-30F);
  constexpr std::uint32_t infinite = 0x7F800000;
  std::uint32_t place = 0;
  std::uint32_t most = 0;
  for (std::uint32_t i = 0; i < angle.size(); ++i) {
    const std::uint32_t bits = std::bit_cast<std::uint32_t>(angle[i]) & 0x7FFFFFFFU;
    if (bits > most) {
      most = bits;
      place = i;
    }
  }
  return {place, std::bit_cast<float>(most >= smallest && most < infinite ? most : 0U)};
}

/// `level` fits in 16 bits.
template <int Count>
inline void add_multiples(std::int32_t* __restrict sums, const std::int8_t* __restrict weights,
                          std::int32_t level) {
  for (int i = 0; i < Count; ++i)
    sums[i] += (Count > 1 ? static_cast<std::int16_t>(level) : level) * weights[i];
}

}  // namespace

Status Partition::open(Table table) {
  header_ = {};
  if (table.size() < sizeof(Header) || reinterpret_cast<std::uintptr_t>(table.data()) % 4 != 0) {
    return Status::invalid;
  }
  const auto& header = *reinterpret_cast<const Header*>(table.data());
  // These limits keep sizes and dot products within 32 bits.
  if ((header.dimensions | header.count | header.rings) >= 4096) return Status::invalid;
  const std::size_t rest = header.rings == 0
                               ? sizeof(Grid)
                               : 4U * header.rings + padded(std::size_t{header.count} * header.dimensions);
  if (table.size() != sizeof(Header) + 4U * header.count + rest) return Status::invalid;
  view(table.data());
  return Status::ok;
}

void Partition::view(const std::byte* table) {
  header_ = *reinterpret_cast<const Header*>(table);
  body_ = table + sizeof(Header);
}

int Partition::cell(std::span<const float> angle) const {
  if (angle.size() != header_.dimensions || header_.count == 0) return outside;
  return header_.rings != 0 ? learnt_cell(angle) : grid_cell(angle);
}

std::uint32_t Partition::key(std::span<const float> angle, std::uint32_t bins, const Grid& grid) {
  const Peak peak = peak_of(angle);
  std::uint32_t key = peak.place;
  for (const float component : angle) {
    const float bin = (component / peak.size - grid.low) * grid.bins_per_unit;
    if (!(bin >= 0 && bin < 65536)) return no_key;
    key = key * bins + std::min(static_cast<std::uint32_t>(static_cast<std::int32_t>(bin)), bins - 1);
  }
  return key;
}

int Partition::grid_cell(std::span<const float> angle) const {
  const std::uint32_t wanted = key(angle, header_.bins, *reinterpret_cast<const Grid*>(body_));
  const auto* keys = reinterpret_cast<const std::uint32_t*>(body_ + sizeof(Grid));
  // Unlike std::lower_bound, this stays defined when a hostile table is not sorted.
  int first = 0;
  for (int end = header_.count; end - first > 1;) {
    const int middle = (first + end) / 2;
    (keys[middle] <= wanted ? first : end) = middle;
  }
  return keys[first] == wanted ? first : outside;
}

int Partition::learnt_cell(std::span<const float> angle) const {
  constexpr int block = 32;  // Directions at a time, which bounds the stack.
  const int count = header_.count;
  const auto* rings = reinterpret_cast<const float*>(body_);
  const float* inverse_lengths = rings + header_.rings;
  const float peak = peak_of(angle).size;
  if (peak == 0) return outside;
  const float scale = 511 / peak;

  int nearest = 0;
  float best = -1e30F;
  std::int32_t squared_length = 0;
  for (int first = 0; first < count; first += block) {
    const int size = std::min(block, count - first);
    const auto* weights = reinterpret_cast<const std::int8_t*>(inverse_lengths + count) + first;
    std::array<std::int32_t, block> sums;
    std::fill_n(sums.data(), size, 0);
    std::int32_t* const end = sums.data() + size;
    squared_length = 0;
    for (const float component : angle) {
      const auto level = static_cast<std::int32_t>(component * scale);
      if (level != 0) {
        squared_length += level * level;
        const std::int8_t* weight = weights;
        std::int32_t* sum = sums.data();
        // The compiler makes vectors of a loop whose length it knows.
        for (; simd::has_vectors && end - sum > 16; sum += 16, weight += 16)
          add_multiples<16>(sum, weight, level);
        for (; simd::has_vectors && end - sum > 8; sum += 8, weight += 8)
          add_multiples<8>(sum, weight, level);
        do add_multiples<1>(sum++, weight++, level);
        while (sum != end);
      }
      weights += count;
    }
    for (int i = 0; i < size; ++i) {
      const float along = static_cast<float>(sums[static_cast<std::size_t>(i)]) * inverse_lengths[first + i];
      if (along > best) {
        best = along;
        nearest = first + i;
      }
    }
  }
  // Squared cosines need no square root.
  const float closeness = best * std::fabs(best) / static_cast<float>(squared_length);
  for (int ring = 0; ring < header_.rings; ++ring) {
    if (closeness >= rings[ring]) return nearest * header_.rings + ring;
  }
  return outside;
}

}  // namespace tailwatch
