#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "commands/fit_stage.hpp"
#include "commands/method_options.hpp"
#include "tailwatch/fit/scorer.hpp"

namespace tailwatch::commands {
namespace {

/// In the order of PublishedScorer::Method.
constexpr std::array scorer_names{"damex", "mexico", "mv-set"};
constexpr std::array scorer_counts{"faces", "mixtures", "bins"};

struct ScorerStageOptions {
  PublishedOptions published;
  std::optional<std::uint64_t> count;
};

void add_scorer(const ScorerStageOptions& given, const Training& training, wire::ModelFile& model) {
  given.published.check(training.method);
  require_applies(given.count.has_value(), training.method == "mexico" || training.method == "mv-set",
                  "--count", "--method mexico or mv-set");
  const auto method =
      static_cast<std::size_t>(std::ranges::find(scorer_names, training.method) - scorer_names.begin());
  if (method == scorer_names.size()) return;

  fit::ScorerOptions options;
  options.method = static_cast<PublishedScorer::Method>(method);
  options.k = to_index(training.k);
  options.epsilon = given.published.epsilon.value_or(options.epsilon);
  options.count = to_index(given.count);
  options.mexico = given.published.mexico();
  fit::FittedScorer fitted = fit::fit_scorer(training.rows, options);
  model[Part::scorer] = std::move(fitted.table);
  model.facts.push_back({"anomaly_score", fmt::format(R"({{"method":"{}","k":{},"extremes":{},"{}":{}}})",
                                                      scorer_names.at(method), fitted.k, fitted.extremes,
                                                      scorer_counts.at(method), fitted.count)});
}

}  // namespace

FitStage scorer_stage() {
  const auto given = std::make_shared<ScorerStageOptions>();
  FitStage stage{
      {scorer_names.begin(), scorer_names.end()},
      given->published.command_options(),
      [given](const Training& training, wire::ModelFile& model) { add_scorer(*given, training, model); }};
  stage.options.push_back(
      {"--count", &given->count, "N", "mexico: how many mixtures; mv-set: bins along each side of the grid"});
  return stage;
}

}  // namespace tailwatch::commands
