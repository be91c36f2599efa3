#include "tailwatch/detector/stages.hpp"

#include <fmt/format.h>

#include "tailwatch/classifier.hpp"
#include "tailwatch/encoder.hpp"
#include "tailwatch/published_scorer.hpp"
#include "tailwatch/regression.hpp"

namespace tailwatch::detector {
namespace {

struct OwningClassifier {
  explicit OwningClassifier(std::size_t channels) : memory(Classifier::floats_needed(channels)) {}

  std::vector<float> memory;
  Classifier classifier{memory};
};

template <class Stage>
std::shared_ptr<Labeller> opened_labeller(std::shared_ptr<Stage> stage, const wire::ModelFile& model,
                                          Part part) {
  if (stage->open(model.view()[part]) != Status::ok || stage->channels() != model.channels.size() ||
      (!model.classes.empty() && stage->classes() != model.classes.size())) {
    throw DataError(fmt::format("the model's classifier {}", describe(Status::invalid)));
  }
  return stage;
}

std::shared_ptr<Labeller> make_labeller(const wire::ModelFile& model) {
  if (!model.view()[Part::encoder].empty())
    return opened_labeller(std::make_shared<Encoder>(), model, Part::encoder);
  if (model.view()[Part::classifier].empty()) return nullptr;
  const auto owner = std::make_shared<OwningClassifier>(model.channels.size());
  return opened_labeller(std::shared_ptr<Classifier>(owner, &owner->classifier), model, Part::classifier);
}

}  // namespace

std::shared_ptr<Scorer> make_scorer(const wire::ModelFile& model) {
  const Table table = model.view()[Part::scorer];
  if (table.empty()) return nullptr;
  struct WithMemory {
    std::vector<float> ranks;
    PublishedScorer scorer;
  };
  const auto owner = std::make_shared<WithMemory>();
  owner->ranks.resize(model.channels.size());
  if (owner->scorer.open(table, owner->ranks) != Status::ok)
    throw DataError("the model's anomaly score is invalid");
  return {owner, &owner->scorer};
}

Stages open_stages(const wire::ModelFile* model) {
  return model != nullptr ? Stages{make_labeller(*model), make_scorer(*model)} : Stages{};
}

Predictor make_predictor(const wire::ModelFile& model) {
  const Table table = model.view()[Part::regression];
  if (table.empty()) return {};
  Regression regression;
  if (regression.open(table, model.channels.size()) != Status::ok)
    throw DataError("the model's regression is invalid");
  return [regression](std::span<const float> sample) {
    const Regression::Prediction prediction = regression.predict(sample);
    return Prediction{prediction.value<double>(), prediction.extreme};
  };
}

}  // namespace tailwatch::detector
