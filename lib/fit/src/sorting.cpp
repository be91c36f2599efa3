#include "sorting.hpp"

#include <algorithm>
#include <bit>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <cmath>

namespace tailwatch::fit {
namespace {

constexpr std::uint32_t key_of_zero = 0x80000000;

}  // namespace

std::vector<PlacedValue> sorted_places(const Column& values) {
  std::vector<PlacedValue> placed(static_cast<std::size_t>(values.size()));
  std::size_t count = 0;
  for (Eigen::Index i = 0; i < values.size(); ++i) {
    const auto bits = std::bit_cast<std::uint32_t>(values[i]);
    // Negated without a branch if the sign is set, so that both zeros have one key.
    const std::uint32_t negative = 0U - (bits >> 31);
    placed[count] = {key_of_zero + (((bits & ~key_of_zero) ^ negative) - negative),
                     static_cast<std::uint32_t>(i)};
    count += std::isnan(values[i]) ? 0U : 1U;
  }
  placed.resize(count);
  const auto whole = [](PlacedValue one) { return std::uint64_t{one.key} << 32 | one.place; };
  boost::sort::spreadsort::integer_sort(
      placed.begin(), placed.end(), [&](PlacedValue one, unsigned bits) { return whole(one) >> bits; },
      [&](PlacedValue a, PlacedValue b) { return whole(a) < whole(b); });
  return placed;
}

Eigen::VectorXf sorted_values(const Column& values) {
  const Eigen::VectorXf together = values;
  const std::vector<PlacedValue> placed = sorted_places(together);
  Eigen::VectorXf sorted(std::ssize(placed));
  std::ranges::transform(placed, sorted.begin(), [&](PlacedValue one) { return together[one.place]; });
  return sorted;
}

}  // namespace tailwatch::fit
