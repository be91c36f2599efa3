#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "tailwatch/fit/rows.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::commands {

/// What `fit` read, and the options that its stages share.
struct Training {
  fit::Rows rows;  ///< With `origins` taken off.
  std::vector<float> origins;
  std::vector<std::string> channels;
  std::string label;  ///< The column's name; empty without --label.
  std::vector<std::string> labels;
  std::string healthy;          ///< The label that means no fault; empty if none does.
  std::string target;           ///< The column's name; empty without --target.
  std::vector<double> targets;  ///< NaN where missing.
  std::string method;           ///< Empty for the default.
  std::optional<std::uint64_t> k;
  std::uint64_t seed = 1;
  fit::Progress progress;
};

/// One thing that `fit` can add to a model, with the options that only it takes.
struct FitStage {
  std::vector<std::string> methods;  ///< Its values of --method.
  std::vector<cli::Option> options;
  /// Called for every fit, before the model of healthy rows is made; does nothing if it was not asked for.
  /// It fills its part of the model and adds facts, which `fit` and `inspect` print. Owns the options'
  /// targets.
  std::function<void(const Training&, wire::ModelFile&)> run;
};

FitStage classifier_stage();
FitStage encoder_stage();
FitStage regression_stage();
FitStage scorer_stage();
FitStage diagnostics_stage();

}  // namespace tailwatch::commands
