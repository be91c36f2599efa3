#include "tailwatch/classifier.hpp"

#include <algorithm>
#include <numeric>

#include "tailwatch/fast_math.hpp"

namespace tailwatch {

Status Classifier::open(Table table) {
  header_ = {};
  TableReader reader(table);
  const auto header = reader.value<Header>();
  seen_ = reader.take<SeenRange>(header.channels);
  scale_ = {reader.take<std::uint8_t>(2 * std::size_t{header.channels}), header.pivot};
  margins_ = FrozenMargins::open(reader.nested(), header.channels);
  const Table directions = reader.nested();
  const bool has_directions = known_.open(directions) == Status::ok && known_.dimensions() == header.channels;
  const bool valid = margins_ && header.channels > 0 && (has_directions || directions.empty()) &&
                     extreme_.open(reader.nested(), header.channels, header.classes) == Status::ok &&
                     bulk_.open(reader.nested(), header.channels, header.classes) == Status::ok &&
                     support_.open(has_directions ? Table() : reader.nested(), header.channels,
                                   header.classes) == Status::ok &&
                     reader.finished();
  if (!valid) return Status::invalid;
  if (memory_.size() < floats_needed(header.channels)) return Status::too_small;
  header_ = header;
  return Status::ok;
}

Label Classifier::name(std::span<const float> sample) {
  if (sample.empty() || sample.size() != header_.channels) return {};
  if (std::all_of(sample.begin(), sample.end(), is_missing)) return {Label::unknown};
  const auto depths = memory_.first(sample.size());
  const auto features = memory_.subspan(sample.size(), sample.size());
  const Reach reach = rank_depths(*margins_, seen_, sample, depths);
  if (reach.radius < header_.threshold) {
    to_position(depths, features);
    return support_.review(bulk_.decide(features), sample);
  }
  if (known_.dimensions() > 0 && has_new_direction(sample, reach)) return {Label::unknown, 1};
  to_angle(depths, scale_, features);
  Label label = extreme_.decide(features);
  label.extreme = 1;
  return support_.review(label, sample);
}

bool Classifier::has_new_direction(std::span<const float> sample, const Reach& reach) {
  constexpr float clearly_beyond = 0.8F;
  const auto depths = memory_.first(sample.size());
  const auto deviations = memory_.subspan(sample.size(), sample.size());
  if (!(reach.shrink < clearly_beyond || excess_depth(depths, header_.floor) >= header_.novelty))
    return false;
  to_deviations(seen_, sample, deviations);
  const float squared = std::inner_product(deviations.begin(), deviations.end(), deviations.begin(), 0.0F);
  return squared > beyond_noise * beyond_noise && known_.cell(deviations) == Partition::outside;
}

}  // namespace tailwatch
