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
  const bool valid = margins_ && header.channels > 0 && known_.open(reader.nested()) == Status::ok &&
                     known_.dimensions() == header.channels &&
                     extreme_.open(reader.nested(), header.channels, header.classes) == Status::ok &&
                     bulk_.open(reader.nested(), header.channels, header.classes) == Status::ok &&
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
    return bulk_.decide(features);
  }
  constexpr float clearly_beyond = 0.8F;
  if (reach.shrink < clearly_beyond || excess_depth(depths, header_.floor) >= header_.novelty) {
    to_deviations(seen_, sample, features);
    const float squared = std::inner_product(features.begin(), features.end(), features.begin(), 0.0F);
    if (squared > beyond_noise * beyond_noise && known_.cell(features) == Partition::outside)
      return {Label::unknown, 1};
  }
  to_angle(depths, scale_, features);
  Label label = extreme_.decide(features);
  label.extreme = 1;
  return label;
}

}  // namespace tailwatch
