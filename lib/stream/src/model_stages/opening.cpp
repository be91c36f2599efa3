// How a Pipeline opens each optional stage.

#include <new>
#include <type_traits>

#include "tailwatch/classifier.hpp"
#include "tailwatch/encoder.hpp"
#include "tailwatch/fast_math.hpp"
#include "tailwatch/pipeline.hpp"
#include "tailwatch/published_scorer.hpp"
#include "tailwatch/regression.hpp"

namespace tailwatch {
namespace {

template <class T, class... Arguments>
T* build_stage(void* object, Arguments... arguments) {
  static_assert(sizeof(T) <= Stage::object_size);
  static_assert(alignof(T) <= 8 && std::is_trivially_destructible_v<T>);
  return new (object) T(arguments...);
}

template <class T>
Status open_labeller(T* labeller, Table table, std::size_t channels, OpenStages& stages) {
  stages.labeller = labeller;
  const Status status = labeller->open(table);
  return status == Status::ok && labeller->channels() != channels ? Status::invalid : status;
}

}  // namespace

template <Part Which>
std::size_t StageOf<Which>::floats_needed(std::size_t channels) const {
  return Which == Part::scorer       ? channels
         : Which == Part::classifier ? Classifier::floats_needed(channels)
                                     : 0;
}

template <Part Which>
Status StageOf<Which>::open(Table table, std::size_t channels, void* object, std::span<float> floats,
                            OpenStages& stages) const {
  if constexpr (Which == Part::scorer) {
    auto* const scorer = build_stage<PublishedScorer>(object);
    stages.scorer = scorer;
    return scorer->open(table, floats);
  } else if constexpr (Which == Part::regression) {
    auto* const regression = build_stage<Regression>(object);
    stages.regression = regression;
    return regression->open(table, channels);
  } else if constexpr (Which == Part::classifier) {
    return open_labeller(build_stage<Classifier>(object, floats), table, channels, stages);
  } else {
    return open_labeller(build_stage<Encoder>(object), table, channels, stages);
  }
}

constinit const StageOf<Part::scorer> scorer_code;
constinit const StageOf<Part::classifier> classifier_code;
constinit const StageOf<Part::regression> regression_code;
constinit const StageOf<Part::encoder> encoder_code;

void Pipeline::enable_all() {
  enable(scorer_code);
  enable(classifier_code);
  enable(regression_code);
  enable(encoder_code);
}

Prediction Pipeline::predict(std::span<const float> sample) {
  if (regression_ == nullptr) return {not_a_number};
  const Regression::Prediction prediction = regression_->predict(less_origins(sample));
  return {prediction.value(), prediction.extreme};
}

}  // namespace tailwatch
