#include "tailwatch/published_scorer.hpp"

#include <algorithm>

#include "tailwatch/fast_math.hpp"

namespace tailwatch {
namespace {

bool is_surprise(float bits) { return bits >= 0 && bits <= 1000; }

}  // namespace

Status Damex::open(Table table) {
  TableReader reader(table);
  const auto header = reader.value<Header>();
  const auto faces = reader.take<Face>(header.faces);
  if (!reader.finished() || !is_surprise(header.unseen) || !std::ranges::is_sorted(faces, {}, &Face::key) ||
      !std::ranges::all_of(faces, is_surprise, &Face::surprise)) {
    return Status::invalid;
  }
  header_ = header;
  faces_ = faces;
  return Status::ok;
}

float Damex::surprise(std::span<const float> ranks) const {
  std::uint32_t key = 0;
  for (std::size_t channel = 0; channel < ranks.size(); ++channel) {
    if (ranks[channel] > header_.floor) key += key_of(channel);
  }
  const auto face = std::ranges::lower_bound(faces_, key, {}, &Face::key);
  return face != faces_.end() && face->key == key ? face->surprise : header_.unseen;
}

Status Mexico::open(Table table, std::size_t channels) {
  TableReader reader(table);
  const auto weights = reader.take<float>(table.size() / sizeof(float));
  if (!reader.finished() || channels == 0 || weights.size() % channels != 0 ||
      !std::ranges::all_of(weights, [](float weight) { return weight >= 0 && weight <= 1; })) {
    return Status::invalid;
  }
  weights_ = weights;
  return Status::ok;
}

float Mexico::loss(std::span<const float> ranks) const {
  float least = largest_value;
  for (auto rest = weights_; !rest.empty() && !ranks.empty() && rest.size() >= ranks.size();
       rest = rest.subspan(ranks.size())) {
    float left = 0;
    for (std::size_t channel = 0; channel < ranks.size(); ++channel)
      left += (1 - rest[channel]) * ranks[channel];
    least = std::min(least, left);
  }
  return least;
}

Status PublishedScorer::open(Table table, std::span<float> ranks) {
  TableReader reader(table);
  header_ = reader.value<Header>();
  margins_ = FrozenMargins::open(reader.nested(), ranks.size());
  ranks_ = ranks;
  const Table method = reader.nested();
  if (reader.finished() && margins_ && header_.largest_rank >= 1 && header_.largest_rank <= 1e30F &&
      open_method(method, ranks.size()) == Status::ok) {
    return Status::ok;
  }
  margins_.reset();
  return Status::invalid;
}

Status PublishedScorer::open_method(Table table, std::size_t channels) {
  if (header_.method == Method::damex) return damex_.open(table);
  if (header_.method == Method::mexico) return mexico_.open(table, channels);
  if (header_.method != Method::mv_set || mv_set_.open(table) != Status::ok ||
      mv_set_.partition().dimensions() != channels) {
    return Status::invalid;
  }
  densest_ = mv_set_[Partition::outside].log2_density();
  for (int cell = 0; cell < static_cast<int>(mv_set_.partition().cells()); ++cell) {
    densest_ = std::max(densest_, mv_set_[cell].log2_density());
  }
  return Status::ok;
}

float PublishedScorer::score(std::span<const float> sample) {
  if (!margins_) return 0;
  float radius = 1;
  for (std::size_t channel = 0; channel < ranks_.size(); ++channel) {
    const float rank = channel < sample.size() ? margins_->rank(channel, sample[channel]) : 1;
    ranks_[channel] = std::min(rank, header_.largest_rank);
    radius = std::max(radius, ranks_[channel]);
  }
  const bool extreme = radius >= header_.threshold;
  if (header_.method == Method::mexico) return fast_log2(1 + mexico_.loss(ranks_));
  if (header_.method == Method::damex) return fast_log2(radius) + (extreme ? damex_.surprise(ranks_) : 0);
  return 2 * fast_log2(radius) + (extreme ? densest_ - mv_set_.find(ranks_).log2_density() : 0);
}

}  // namespace tailwatch
