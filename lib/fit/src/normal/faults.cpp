#include "faults.hpp"

#include <cmath>
#include <ranges>
#include <utility>

namespace tailwatch::fit {

namespace {

/// The size past which each tail of each feature is gross. Faults hide each other in a tail's last few per
/// cent, so it is extrapolated from under those.
std::vector<float> gross_limits(const Replay& replay, Eigen::Index rows) {
  constexpr std::uint32_t anchor_one_in = 32;
  constexpr float least_scale = 0.005F;
  // In bits: eight times rarer than the rarest of all the values that were ranked should be.
  const float beyond =
      std::log2(static_cast<float>(rows) * static_cast<float>(tail_count(replay.shape()))) + 3;
  std::vector<float> limits;
  for (std::size_t place = 0; place < replay.feature_count(); ++place) {
    const Trainer::FeatureView feature = replay.feature(place);
    for (std::size_t i = 0; i < feature.margins.tails(); ++i) {
      const Tail tail = feature.margins.at(i);
      // A size of the whole sample blames no channel, and is left to the others.
      if (tail.count() < anchor_one_in || feature.margins.channels() != replay.shape().channels) {
        limits.push_back(infinity);
        continue;
      }
      const TailFit fit = tail.fit(tail.count() / anchor_one_in, least_scale);
      limits.push_back(fit.threshold + (beyond - fit.log_rank) / fit.slope);
    }
  }
  return limits;
}

}  // namespace

std::vector<Stretch> find_faults(Replay& replay, Eigen::Index rows) {
  // Averaged features notice a fault some rows after it begins, and remember it for some more.
  const Eigen::Index margin = replay.shape().is_series() ? 24 : 0;
  const std::vector<float> limits = gross_limits(replay, rows);
  const auto features = std::views::iota(0UZ, replay.feature_count()) |
                        std::views::transform([&](std::size_t place) { return replay.feature(place); }) |
                        std::ranges::to<std::vector>();

  // A lone row may be a heavy tail's own, and the sketches shrug off a few, so it must be much farther out.
  constexpr int rows_of_a_fault = 4;
  std::vector<Stretch> faults;
  int weight = rows_of_a_fault;
  replay.run(rows, [&](Eigen::Index row) {
    int gross = 0;
    const float* limit = limits.data();
    for (const auto& [margins, sizes, valid] : features) {
      for (std::size_t tail = 0; tail < margins.tails(); ++tail, ++limit) {
        const float size = margins.value_in(tail, sizes);
        if (size > *limit && valid[margins.channel_of(tail)] != 0)
          gross = std::max(gross, size > 2 * *limit ? rows_of_a_fault : 1);
      }
    }
    if (gross == 0) return;
    if (faults.empty() || row - margin > faults.back().end) {
      if (std::exchange(weight, 0) < rows_of_a_fault) faults.pop_back();
      faults.push_back({std::max<Eigen::Index>(row - margin, 0), 0});
    }
    weight += gross;
    faults.back().end = std::min(row + 1 + margin, rows);
  });
  if (weight < rows_of_a_fault) faults.pop_back();

  Eigen::Index covered = 0;
  for (const Stretch& fault : faults) covered += fault.end - fault.first;
  const Eigen::Index few = std::min<Eigen::Index>(5 + rows / 4096, 1 + rows / 256);
  if (std::ssize(faults) > few || covered > rows / 8) faults.clear();
  return faults;
}

void drop_jobs(std::vector<Stretch>& faults, const std::function<RowTime(Eigen::Index)>& time_of) {
  constexpr double day = 86400;
  constexpr double most_early_or_late = 600;
  constexpr std::ptrdiff_t fewest_repeats = 2;
  const auto repeats = [&](const Stretch& one, const Stretch& other) {
    const std::optional first = time_of(one.first).local;
    const std::optional second = time_of(other.first).local;
    if (!first || !second) return false;
    const double apart = std::abs(static_cast<double>(*first) - *second);
    return apart > day / 2 && std::abs(std::remainder(apart, day)) <= most_early_or_late;
  };
  std::erase_if(faults, [&, all = faults](const Stretch& one) {
    return std::ranges::count_if(all, std::bind_front(repeats, one)) >= fewest_repeats;
  });
}

}  // namespace tailwatch::fit
