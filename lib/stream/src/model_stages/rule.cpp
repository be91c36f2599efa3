#include "tailwatch/rule.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "softmax.hpp"

namespace tailwatch {
namespace {

std::span<const Rule::Node> next_tree(TableReader& reader) {
  return reader.take<Rule::Node>(reader.value<std::uint32_t>());
}

/// Every step goes forward and stays inside, so a walk ends at a leaf.
bool valid_tree(std::span<const Rule::Node> tree, std::size_t features, std::size_t classes) {
  for (std::size_t i = 0; i < tree.size(); ++i) {
    const Rule::Node& node = tree[i];
    const bool valid =
        node.skip == 0 ? node.subject < classes && node.value >= 0 &&
                             static_cast<float>(node.value) * Rule::Node::unit <= 1
                       : node.subject < features + Rule::Summaries{}.size() && i + node.skip < tree.size();
    if (!valid) return false;
  }
  return !tree.empty();
}

}  // namespace

Rule::Summaries Rule::summarise(std::span<const float> features) {
  const auto [least, most] = std::minmax_element(features.begin(), features.end());
  return {std::accumulate(features.begin(), features.end(), 0.0F) / static_cast<float>(features.size()),
          (*most - *least) / 2};
}

Status Rule::open(Table table, std::size_t features, std::size_t classes) {
  TableReader reader(table);
  form_ = reader.value<Form>();
  classes_ = classes;
  if (reader.failed() || features == 0 || classes < 2 || classes > max_classes) return Status::invalid;
  body_ = table.subspan(sizeof(Form));
  bool valid = false;
  if (form_ == Form::cells) {
    valid = partition_.open(reader.nested()) == Status::ok && partition_.dimensions() == features;
    const auto votes = reader.take<Vote>(partition_.cells());
    valid = valid && std::all_of(votes.begin(), votes.end(), [&](Vote vote) { return vote.id < classes; });
    body_ = std::as_bytes(votes);
  } else if (form_ == Form::trees) {
    auto trees = reader.value<std::uint32_t>();
    for (valid = trees > 0; valid && trees > 0; --trees)
      valid = valid_tree(next_tree(reader), features, classes);
  } else if (form_ == Form::planes) {
    valid = !reader.take<float>(classes * (1 + 2 * features)).empty();
  }
  return valid && reader.finished() ? Status::ok : Status::invalid;
}

Label Rule::decide(std::span<const float> features) const {
  return form_ == Form::cells   ? by_cell(features)
         : form_ == Form::trees ? by_trees(features)
                                : by_planes(features);
}

Label Rule::by_cell(std::span<const float> features) const {
  const int cell = partition_.cell(features);
  if (cell == Partition::outside) return {Label::unknown};
  const Vote vote = reinterpret_cast<const Vote*>(body_.data())[cell];
  return {vote.id, 0, static_cast<float>(vote.confidence) * Vote::unit};
}

Label Rule::by_trees(std::span<const float> features) const {
  // A leaf gives its confidence to its class, and shares the rest evenly among the others.
  std::array<float, max_classes> leads{};
  float shared = 0;
  const Summaries summaries = summarise(features);
  TableReader reader(body_);
  const auto trees = reader.value<std::uint32_t>();
  for (std::uint32_t tree = 0; tree < trees; ++tree) {
    const Node* node = next_tree(reader).data();
    while (node->skip != 0) {
      const float tested = node->subject < features.size() ? features[node->subject]
                                                           : summaries[node->subject - features.size()];
      node += tested > static_cast<float>(node->value) * Node::unit ? node->skip : 1;
    }
    const float confidence = static_cast<float>(node->value) * Node::unit;
    const float rest = (1 - confidence) / static_cast<float>(classes_ - 1);
    leads[node->subject] += confidence - rest;
    shared += rest;
  }
  const float* best = std::max_element(leads.data(), leads.data() + classes_);
  return {static_cast<std::int16_t>(best - leads.data()), 0,
          std::min((*best + shared) / static_cast<float>(trees), 1.0F)};
}

Label Rule::by_planes(std::span<const float> features) const {
  std::array<float, max_classes> slots{};
  const std::span logits(slots.data(), classes_);
  const auto* weights = reinterpret_cast<const float*>(body_.data());
  for (float& logit : logits) {
    logit = *weights++;
    for (const float feature : features) {
      logit += feature * weights[feature < 0 ? 1 : 0];
      weights += 2;
    }
  }
  return most_likely(logits);
}

}  // namespace tailwatch
