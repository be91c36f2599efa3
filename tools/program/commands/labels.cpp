#include "commands/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <map>

#include "tailwatch/fit/normal.hpp"

namespace tailwatch::commands {
namespace {

using LabelCounts = std::map<std::string_view, std::size_t>;

bool is_among(std::string_view label, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [label](std::string_view word) { return boost::iequals(word, label); });
}

/// Empty if there is none. `counts` leaves out those of the `rows` that have no label.
std::string_view likely_healthy(const LabelCounts& counts, std::size_t rows) {
  std::string_view by_name;
  std::size_t most = 0;
  std::size_t labelled = 0;
  for (const auto& [label, count] : counts) {
    labelled += count;
    if (!is_healthy_word(label) || count <= most) continue;
    by_name = label;
    most = count;
  }
  if (!by_name.empty() || counts.size() < 2) return by_name;
  for (const auto& [label, count] : counts) {
    if (is_negative_word(label) ? 5 * count >= 3 * labelled : 3 * count >= 2 * rows) return label;
  }
  return {};
}

}  // namespace

bool is_healthy_word(std::string_view label) {
  return is_among(label, {"healthy", "normal", "nominal", "ok", "good", "none"});
}

bool is_negative_word(std::string_view label) { return is_among(label, {"0", "0.0", "false", "no"}); }

std::optional<HealthyRows> settle_healthy_rows(std::span<std::string> labels, const std::string& named) {
  LabelCounts counts;
  for (const std::string& label : labels) {
    if (!label.empty()) ++counts[label];
  }
  if (!named.empty() && !counts.contains(named))
    throw DataError(fmt::format("no row has the label '{}'", named));
  const std::string healthy(named.empty() ? likely_healthy(counts, labels.size()) : named);

  HealthyRows rows{healthy.empty() ? "rows with no label" : fmt::format("class '{}'", healthy),
                   healthy.empty() ? std::string(unlabelled_class) : healthy,
                   {},
                   healthy.empty()};
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i].empty() || labels[i] == healthy) rows.places.push_back(static_cast<Eigen::Index>(i));
  }
  const bool few = named.empty() && std::ssize(rows.places) < fit::fewest_training_rows;
  if (few || rows.places.size() == labels.size()) return {};
  if (rows.newly_labelled) std::ranges::replace(labels, std::string(), std::string(unlabelled_class));
  return rows;
}

}  // namespace tailwatch::commands
