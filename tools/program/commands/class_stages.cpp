#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "commands/finding_text.hpp"
#include "commands/fit_stage.hpp"
#include "commands/labels.hpp"
#include "tailwatch/detector/event_text.hpp"
#include "tailwatch/fit/classifier.hpp"
#include "tailwatch/fit/lhtr.hpp"

namespace tailwatch::commands {
namespace {

constexpr std::string_view encoder_method = "lhtr";

template <class Enum, std::size_t Count>
std::optional<Enum> named_choice(const std::array<std::string_view, Count>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

fit::Classes classes_of(const Training& training) {
  fit::Classes classes = fit::name_classes(training.labels, training.label);
  // A class too small for a monitor to learn from still shows where faults start.
  const auto healthy = std::ranges::find_if(classes.names, [&](const std::string& name) {
    return training.healthy.empty() ? is_healthy_word(name) : name == training.healthy;
  });
  if (healthy != classes.names.end()) classes.healthy = static_cast<int>(healthy - classes.names.begin());
  return classes;
}

/// How often rows that were not learnt from got their class, in all and for the classes that fared worst.
void add_class_results(nlohmann::ordered_json& fact, const fit::Classes& classes,
                       const Eigen::VectorXi& tested, const Eigen::VectorXi& correct) {
  constexpr Eigen::Index most_listed = 8;
  fact["named_correctly"] = share_text(fit::proportion(correct.sum(), tested.sum()));
  const Eigen::VectorXf missed = 1 - correct.array().cast<float>() / tested.array().cast<float>();
  for (const Eigen::Index id : fit::largest(missed, most_listed)) {
    fact["hardest_classes"].push_back({{"name", classes.names[static_cast<std::size_t>(id)]},
                                       {"correct", correct[id]},
                                       {"of", tested[id]}});
  }
}

struct ClassifierChoices {
  std::optional<std::uint64_t> budget;
  std::string angle;
};

void add_classifier(const ClassifierChoices& choices, const Training& training, wire::ModelFile& model) {
  const auto learner = named_choice<fit::Learner>(fit::learner_names, training.method);
  if (training.label.empty() || training.method == encoder_method) {
    if (learner) throw cli::UsageError(fmt::format("--method {} needs --label", training.method));
    if (choices.budget || !choices.angle.empty()) {
      throw cli::UsageError("--budget and --angle are for --label, with any method but lhtr");
    }
    return;
  }
  const fit::Classes classes = classes_of(training);
  fit::FittedClassifier fitted =
      fit::fit_classifier(training.rows, classes,
                          {learner, training.k, named_choice<fit::Scale>(fit::scale_names, choices.angle),
                           choices.budget, training.seed, training.progress});

  const fit::Trial& chosen = fitted.chosen;
  nlohmann::ordered_json fact{{"method", fit::learner_names[static_cast<std::size_t>(chosen.learner)]},
                              {"angle", fit::scale_names[static_cast<std::size_t>(chosen.scale)]},
                              {"k", chosen.k},
                              {"bytes", fitted.table.size()}};
  if (!fitted.supports_each_class) fact["unknown_faults"] = "often missed, for lack of --budget";
  add_class_results(fact, classes, chosen.tested, chosen.correct);
  model.facts.push_back({"classifier", detector::json_line(fact)});
  model.classes = classes.names;
  model[Part::classifier] = std::move(fitted.table);
}

nlohmann::ordered_json encoder_fact(const fit::FittedEncoder& fitted, const Training& training,
                                    const fit::Classes& classes) {
  constexpr Eigen::Index most_examined = 20000;
  Encoder encoder;
  if (encoder.open(fitted.table) != Status::ok)
    throw DataError("the encoder could not be trained on these rows");
  nlohmann::ordered_json fact{{"method", encoder_method},
                              {"code_size", encoder.code_size()},
                              {"training_steps", fitted.steps},
                              {"bytes", fitted.table.size()}};
  const Eigen::Index stride = training.rows.rows() / most_examined + 1;
  const fit::Rows codes =
      fit::log_codes(encoder, training.rows(Eigen::seq(0, Eigen::last, stride), Eigen::all)).array().exp();
  const Eigen::Index k = fit::default_k(codes.rows());
  if (const auto index = fit::tail_index(fit::radii(codes, fit::Norm::sup), k))
    fact["code_tail_index"] = rounded_estimate(index->value);
  const fit::Independence independence =
      fit::test_independence(fit::select_extremes(codes, k, fit::Norm::sup), training.seed);
  fact["code_radius_and_angle"] = independence.holds() ? "independent" : "dependent";
  fact["code_p_value"] = independence.p_value;

  Eigen::VectorXi tested = Eigen::VectorXi::Zero(classes.count());
  Eigen::VectorXi correct = tested;
  for (const Eigen::Index row : fitted.held_out) {
    ++tested[classes.ids[row]];
    correct[classes.ids[row]] +=
        encoder.label(fit::sample_of(training.rows, row)).id == classes.ids[row] ? 1 : 0;
  }
  add_class_results(fact, classes, tested, correct);
  return fact;
}

void add_encoder(std::optional<double> tail_weight, const Training& training, wire::ModelFile& model) {
  if (training.method != encoder_method) {
    if (tail_weight) throw cli::UsageError("--tail-weight is for --method lhtr");
    return;
  }
  if (training.label.empty()) throw cli::UsageError("--method lhtr needs --label");
  const double weight = tail_weight.value_or(1);
  if (!(weight >= 0 && weight <= 100)) throw cli::UsageError("--tail-weight must be from 0 to 100");
  const fit::Classes classes = classes_of(training);
  fit::FittedEncoder fitted = fit::fit_lhtr(
      training.rows, classes, {static_cast<float>(weight), false, training.seed, training.progress});
  model.facts.push_back({"encoder", detector::json_line(encoder_fact(fitted, training, classes))});
  model.classes = classes.names;
  model[Part::encoder] = std::move(fitted.table);
}

}  // namespace

FitStage classifier_stage() {
  const auto choices = std::make_shared<ClassifierChoices>();
  return {{fit::learner_names.begin(), fit::learner_names.end()},
          {{"--budget", &choices->budget, "BYTES",
            "With --label: the most flash that the classifier may take (default: 5120, and 512 for each "
            "channel; more for many classes)"},
           {"--angle",
            &choices->angle,
            "SCALE",
            "With --label: the scale of the angles; rank is as published (default: from the data)",
            false,
            {fit::scale_names.begin(), fit::scale_names.end()}}},
          [choices](const Training& training, wire::ModelFile& model) {
            add_classifier(*choices, training, model);
          }};
}

FitStage encoder_stage() {
  const auto tail_weight = std::make_shared<std::optional<double>>();
  return {
      {std::string(encoder_method)},
      {{"--tail-weight", tail_weight.get(), "W",
        "With --method lhtr: the pull towards a heavy-tailed code; 0 gives a plain network (default: 1)"}},
      [tail_weight](const Training& training, wire::ModelFile& model) {
        add_encoder(*tail_weight, training, model);
      }};
}

}  // namespace tailwatch::commands
