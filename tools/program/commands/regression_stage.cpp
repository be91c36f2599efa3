#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "commands/fit_stage.hpp"
#include "commands/method_options.hpp"
#include "tailwatch/detector/event_text.hpp"
#include "tailwatch/fit/regression.hpp"

namespace tailwatch::commands {
namespace {

/// In the order of fit::RegressionForm.
constexpr std::array form_names{"proportional", "bounded", "centred", "radial"};

struct RegressionStageOptions {
  std::string form;
  std::optional<double> penalty;
};

fit::RegressionOptions regression_options(const RegressionStageOptions& given, const Training& training) {
  fit::RegressionOptions options{{}, to_index(training.k), given.penalty};
  if (given.penalty && !(*given.penalty >= 0 && std::isfinite(*given.penalty))) {
    throw cli::UsageError("--penalty must be zero or more");
  }
  // A penalty's size means something in one form only.
  if (given.penalty) options.form = fit::RegressionForm::proportional;
  if (!given.form.empty()) {
    options.form =
        static_cast<fit::RegressionForm>(std::ranges::find(form_names, given.form) - form_names.begin());
  }
  if (training.method == "least-squares") options.penalty = 0;
  return options;
}

std::string regression_fact(const fit::FittedRegression& fitted, const Training& training) {
  nlohmann::ordered_json kept = nlohmann::ordered_json::array();
  for (const auto& [channel, coefficient, share] : fitted.kept) {
    kept.push_back({{"name", training.channels[static_cast<std::size_t>(channel)]},
                    {"coefficient", coefficient},
                    {"share", std::round(share * 1000) / 1000}});
  }
  return detector::json_line({{"method", training.method == "least-squares" ? "least-squares" : "xlasso"},
                              {"form", form_names.at(static_cast<std::size_t>(fitted.form))},
                              {"k", fitted.k},
                              {"penalty", fitted.penalty},
                              {"typical_error", fitted.typical_error},
                              {"typical_error_of_a_constant", fitted.baseline_error},
                              {"constant", fitted.constant},
                              {"coefficient_of_the_norm", fitted.radial},
                              {"channels_kept", kept}});
}

void add_regression(const RegressionStageOptions& given, const Training& training, wire::ModelFile& model) {
  const bool wanted = !training.target.empty();
  const bool least_squares = training.method == "least-squares";
  require_applies(least_squares || training.method == "xlasso", wanted, "--method " + training.method,
                  "--target");
  require_applies(!given.form.empty(), wanted, "--form", "--target");
  require_applies(given.penalty.has_value(), wanted && !least_squares, "--penalty", "--target and XLASSO");
  if (!wanted) return;

  fit::FittedRegression fitted = fit::fit_regression(training.rows, training.origins, training.targets,
                                                     regression_options(given, training), training.progress);
  if ((fitted.kept.empty() && fitted.radial == 0) || fitted.typical_error > fitted.baseline_error) {
    cli::tell(fmt::format("On the largest rows, the channels predict '{}' no better than a constant does.",
                          printable(training.target)));
  }
  model.target = training.target;
  model.facts.push_back({"regression", regression_fact(fitted, training)});
  model[Part::regression] = std::move(fitted.table);
}

}  // namespace

FitStage regression_stage() {
  const auto given = std::make_shared<RegressionStageOptions>();
  return {
      {"xlasso", "least-squares"},
      {{"--form",
        &given->form,
        "NAME",
        "How --target depends on the channels (default: cross-validated)",
        false,
        {form_names.begin(), form_names.end()}},
       {"--penalty", &given->penalty, "X",
        "xlasso: the weight of the L1 penalty (default: cross-validated)"}},
      [given](const Training& training, wire::ModelFile& model) { add_regression(*given, training, model); }};
}

}  // namespace tailwatch::commands
