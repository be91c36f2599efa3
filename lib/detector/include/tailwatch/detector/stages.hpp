#pragma once

#include <functional>
#include <memory>

#include "tailwatch/stages.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::detector {

// A model's optional stages, each with its own working memory. Each is empty if the model has no such stage,
// and throws DataError if its table is invalid. The model must outlive them.

std::shared_ptr<Scorer> make_scorer(const wire::ModelFile& model);

/// Those that a monitor calls. They keep nothing between samples, so the monitors of one thread can share
/// them.
struct Stages {
  std::shared_ptr<Labeller> labeller;
  std::shared_ptr<Scorer> scorer;
};
/// `model` may be null.
Stages open_stages(const wire::ModelFile* model);

struct Prediction {
  double value = 0;      ///< In the target's own units.
  bool extreme = false;  ///< The sample is as far out as those that the regression was learnt from.
};
using Predictor = std::function<Prediction(std::span<const float> sample)>;
Predictor make_predictor(const wire::ModelFile& model);

}  // namespace tailwatch::detector
