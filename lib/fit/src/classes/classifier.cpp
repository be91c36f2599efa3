#include "tailwatch/classifier.hpp"

#include <fmt/format.h>

#include <cmath>

#include "ranking.hpp"
#include "selection.hpp"
#include "support.hpp"
#include "tailwatch/depth.hpp"
#include "tailwatch/fit/extremes.hpp"
#include "tailwatch/fit/table_writer.hpp"

namespace tailwatch::fit {
namespace {

std::size_t classifier_frame_bytes(std::size_t channels) {
  return sizeof(Classifier::Header) + channels * sizeof(SeenRange) + padded(2 * channels) +
         5 * sizeof(std::uint32_t);
}

std::size_t classifier_margin_bytes(std::size_t channels, std::size_t knots) {
  return sizeof(FrozenMargins::Header) + 2 * channels * TailView::bytes(knots);
}

/// For two rules with a few leaves or directions for each class.
std::size_t least_rule_bytes(std::size_t channels, std::size_t classes) {
  return 8 * channels + 64 * classes + 252;
}

/// The most that leave two fifths of the budget for the rules.
std::size_t knots_within(std::size_t budget, std::size_t channels) {
  std::size_t knots = 24;
  while (knots > 8 && classifier_margin_bytes(channels, knots) > budget / 5 * 3) knots -= 4;
  return knots;
}

/// The `k` farthest rows and the farthest few of each class, farthest first.
Places candidate_places(const Eigen::VectorXf& radii, const Classes& classes, Eigen::Index k) {
  Eigen::VectorXf kept = Eigen::VectorXf::Constant(radii.size(), NAN);
  for (const Eigen::Index place : largest(radii, k)) kept[place] = radii[place];
  for (const Places& members : members_of(classes.ids, classes.count())) {
    for (const Eigen::Index i : largest(radii(members), fewest_of_a_class)) {
      const Eigen::Index place = members[static_cast<std::size_t>(i)];
      kept[place] = radii[place];
    }
  }
  return largest(kept, kept.size());
}

/// Doubling from enough rows to compare learners on. Two tails and several classes share them.
std::vector<Eigen::Index> ks_to_try(Eigen::Index labelled) {
  constexpr Eigen::Index fewest = 100;
  constexpr Eigen::Index most = 4096;
  std::vector ks{std::min({std::max(4 * default_k(labelled), fewest), labelled / 2, most})};
  while (ks.size() < 3 && 2 * ks.back() <= std::min(labelled / 3, most)) ks.push_back(2 * ks.back());
  return ks;
}

/// At most some thousands of rows, drawn so that each class counts as `class_weights` would have it.
Examples bulk_examples(const Ranking& ranking, const Classes& classes, std::uint64_t seed) {
  constexpr Eigen::Index most = 6000;
  Random random(seed);
  const Eigen::VectorXf weights = class_weights(classes.ids, classes.count());
  Places places;
  std::vector<float> drawn_weights;
  for (Places& members : members_of(classes.ids, classes.count())) {
    const float total = weights[members.front()] * static_cast<float>(members.size());
    random.shuffle(members);
    members.resize(std::min(
        members.size(), static_cast<std::size_t>(total / static_cast<float>(classes.ids.size()) * most) + 1));
    places.insert(places.end(), members.begin(), members.end());
    drawn_weights.resize(places.size(), total / static_cast<float>(members.size()));
  }
  Examples examples{ranking.depths(places), classes.ids(places),
                    Eigen::VectorXf::Map(drawn_weights.data(), std::ssize(places)), classes.count()};
  const std::span values(examples.features.data(), static_cast<std::size_t>(examples.features.size()));
  to_position(values, values);
  return examples;
}

}  // namespace

FittedClassifier fit_classifier(const Rows& rows, const Classes& classes, const ClassifierOptions& options) {
  const auto channels = static_cast<std::size_t>(rows.cols());
  if (channels == 0 || channels > max_channels) {
    throw DataError(fmt::format(
        "a classifier of extremes takes 1 to {} channels, and there are {}; --method lhtr takes more",
        max_channels, channels));
  }
  const Eigen::Index labelled = (classes.ids.array() != Classes::unlabelled).count();
  if (options.k && (*options.k < fewest_of_a_class || *options.k > labelled)) {
    throw DataError(
        fmt::format("k must be from {} to the number of labelled rows, {}", fewest_of_a_class, labelled));
  }
  const std::size_t budget = options.budget.value_or(default_classifier_budget(channels));
  const std::size_t least = classifier_frame_bytes(channels) + classifier_margin_bytes(channels, 8) +
                            least_rule_bytes(channels, classes.names.size());
  if (budget < least) {
    throw DataError(
        fmt::format("a budget of {} bytes is too small for {} channels and {} classes; it takes {}", budget,
                    channels, classes.count(), least));
  }

  const Ranking ranking(rows, knots_within(budget, channels), options.seed);

  const auto ks = options.k ? std::vector{*options.k} : ks_to_try(labelled);
  const Eigen::VectorXf radii = ranking.radii(classes, ks.back());
  const Places places = candidate_places(radii, classes, ks.back());
  if (!(radii[places.front()] > 0)) throw DataError("no channel varies, so the classes cannot be told apart");
  const Candidates candidates{ranking.depths(places), classes.ids(places), classes.count(),
                              ranking.heavy_tails(), std::log2(static_cast<float>(default_k(rows.rows())))};

  std::size_t room = budget - classifier_frame_bytes(channels) - ranking.margin_table().size();
  // The support takes a third of the room, or what it takes to give each class a component. The default
  // budget grows by the difference; one that was given spares at most half.
  const std::size_t for_each_class = support_bytes(channels, classes.names.size());
  const std::size_t wanted = std::max(room / 3, for_each_class);
  if (!options.budget) room += wanted - room / 3;
  const std::size_t support_budget = options.budget ? std::min(wanted, room / 2) : wanted;
  const wire::Bytes support = fit_support(rows, classes, support_budget);
  room -= support.size();
  const std::size_t extreme_budget = room / 3 * 2;
  const std::optional<Trial> chosen = select_trial(candidates, ks, extreme_budget, options);
  if (!chosen) throw DataError(fmt::format("this learner does not fit in a budget of {} bytes", budget));
  const wire::Bytes extreme =
      learn(*chosen, candidates.examples(chosen->k, chosen->scale), extreme_budget, options.seed);
  room -= extreme.size();

  TableWriter writer;
  const float threshold = radii[places[static_cast<std::size_t>(chosen->k - 1)]];
  // A sample with every channel at its median has no angle.
  writer.value(Classifier::Header{static_cast<std::uint16_t>(channels),
                                  static_cast<std::uint16_t>(classes.count()), std::max(threshold, 0.01F),
                                  candidates.pivot, 0, 0});
  writer.array(ranking.seen());
  writer.array(candidates.powers(chosen->scale));
  writer.nested(ranking.margin_table());
  writer.nested({});
  writer.nested(extreme);
  writer.nested(learn_forest(bulk_examples(ranking, classes, options.seed), room, options.seed));
  writer.nested(support);
  return {writer.finish(), *chosen, support_budget >= for_each_class};
}

}  // namespace tailwatch::fit
