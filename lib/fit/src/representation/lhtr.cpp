#include "tailwatch/fit/lhtr.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "classes/support.hpp"
#include "sorting.hpp"
#include "tailwatch/fit/extremes.hpp"
#include "tailwatch/fit/laws.hpp"
#include "tailwatch/fit/lhtr_loss.hpp"
#include "tailwatch/fit/table_writer.hpp"

namespace tailwatch::fit {
namespace {

constexpr double target_delta = 0.9;
constexpr Eigen::Index batch_rows = 96;
constexpr Eigen::Index hidden_width = 32;
constexpr Eigen::Index noise_offsets = 4096;

/// The log radius at which the target law has the same rank as each row has among those of its class, by
/// `distances`. Ranks within classes leave the radius independent of the class.
Eigen::VectorXf ranked_log_radii(const Eigen::VectorXf& distances, const Examples& examples,
                                 Eigen::Index code) {
  Eigen::VectorXf wanted(examples.size());
  for (const Places& members : members_of(examples.ids, examples.classes)) {
    double above = 0.5;
    for (const Eigen::Index i : largest(distances(members), std::ssize(members))) {
      const double below = 1 - above++ / static_cast<double>(members.size());
      wanted[members[static_cast<std::size_t>(i)]] =
          static_cast<float>(target_delta * std::log(code) - std::log(-std::log(below)));
    }
  }
  return wanted;
}

/// Each component, and then the radius, in rising order.
Eigen::MatrixXf code_quantiles(const Rows& log_codes) {
  Eigen::MatrixXf columns(log_codes.rows(), log_codes.cols() + 1);
  columns << log_codes, log_codes.rowwise().maxCoeff();
  for (auto column : columns.colwise()) {
    const Eigen::VectorXf sorted = sorted_values(column);
    column.head(sorted.size()) = sorted;
  }
  return columns;
}

/// The mean distance between matching quantiles of two samples.
double quantile_gap(const Eigen::MatrixXf& ours, const Eigen::MatrixXf& theirs) {
  double gap = 0;
  for (Eigen::Index i = 0; i < ours.rows(); ++i) {
    gap += (ours.row(i) - theirs.row((2 * i + 1) * theirs.rows() / (2 * ours.rows()))).cwiseAbs().mean();
  }
  return gap / static_cast<double>(ours.rows());
}

class LhtrTrainer {
 public:
  LhtrTrainer(const Examples& examples, const LhtrOptions& options)
      : examples_(examples),
        law_weight_(options.law_weight),
        random_(options.seed),
        code_(std::clamp<Eigen::Index>(std::min<Eigen::Index>(examples.classes, examples.features.cols()), 2,
                                       Encoder::max_code)),
        coder_{Network::random(examples.features.cols(), hidden_width, code_, random_), head(), head()},
        average_(coder_),
        gradient_(coder_),
        critic_(Network::random(code_ + 1, hidden_width, 2, random_)),
        critic_gradient_(critic_),
        optimisers_{Adam(coder_.encoder, 0.1F), Adam(coder_.extreme, 0.01F), Adam(coder_.bulk, 0.01F),
                    Adam(critic_, 0.01F)},
        log_targets_(draw_rows(Logistic(target_delta), random_, 8192, code_).array().log()),
        noise_(batch_rows * examples.features.cols() + noise_offsets),
        outward_(options.outward),
        wanted_(ranked_log_radii(examples.features.rowwise().norm(), examples, code_)) {
    // The fewer the rows for each input, the more noise it takes.
    const double size = std::min(0.5, 2.5 / std::sqrt(1 + examples.size() / examples.features.cols()));
    for (float& value : noise_) value = static_cast<float>(size * random_.normal());
  }

  /// One step for the critic and one for the coder, on a batch drawn from `places`.
  void step(const Places& places, float rate) {
    Places drawn(batch_rows);
    for (Eigen::Index& place : drawn) place = places[random_.below(places.size())];
    Examples batch = examples_.subset(drawn);
    Network law_gradient = coder_.encoder.zeros();
    if (law_weight_ > 0) {
      const auto first = static_cast<Eigen::Index>(
          random_.below(static_cast<std::size_t>(log_targets_.rows() - batch_rows)));
      critic_loss(critic_, log_targets_.middleRows(first, batch_rows),
                  coder_.encoder.forward(batch.features).outputs, &critic_gradient_);
      // A critic that lags gives misleading slopes. It sees few far codes, so the radius is also pulled
      // directly.
      constexpr float faster = 3;
      constexpr float pull = 0.2F;
      optimisers_[3].step(critic_, critic_gradient_, faster * rate);
      law_loss(coder_.encoder, critic_, batch.features, wanted_(drawn), pull, &law_gradient);
    }
    // Noise keeps a small table from being learnt by heart. The law is for the rows as they are.
    batch.features +=
        Rows::Map(noise_.data() + random_.below(noise_offsets), batch_rows, batch.features.cols());
    class_loss(coder_, batch, &gradient_);
    for (std::size_t i = 0; i < 2; ++i) gradient_.encoder.layers[i] += law_weight_ * law_gradient.layers[i];
    std::size_t next = 0;
    for (const auto part : {&Coder::encoder, &Coder::extreme, &Coder::bulk}) {
      optimisers_[next++].step(coder_.*part, gradient_.*part, rate);
      for (std::size_t i = 0; i < 2; ++i)
        (average_.*part).layers[i] += 0.02F * ((coder_.*part).layers[i] - (average_.*part).layers[i]);
    }
  }

  /// Unless radii are to follow the rows, they keep the order that the classifiers' losses have given them.
  void rank_radii() {
    if (outward_ || law_weight_ == 0) return;
    wanted_ = ranked_log_radii(average_.encoder.forward(examples_.features).outputs.rowwise().maxCoeff(),
                               examples_, code_);
  }

  /// The critic's verdict changes as it learns, so the law is judged here by quantiles.
  [[nodiscard]] double loss_on(const Places& places) const {
    const Examples some = examples_.subset(places);
    return class_loss(average_, some, nullptr) +
           law_weight_ * quantile_gap(code_quantiles(average_.encoder.forward(some.features).outputs),
                                      target_quantiles_);
  }

  /// The weights circle the balance with the critic, and their recent average sits on it.
  [[nodiscard]] const Coder& average() const { return average_; }

 private:
  Network head() {
    return Network::random(code_, std::clamp(2 * examples_.classes, 16, 64), examples_.classes, random_);
  }

  const Examples& examples_;
  float law_weight_;
  Random random_;
  Eigen::Index code_;
  Coder coder_;
  Coder average_;
  Coder gradient_;
  Network critic_;
  Network critic_gradient_;
  std::array<Adam, 4> optimisers_;
  Rows log_targets_;
  Eigen::MatrixXf target_quantiles_ = code_quantiles(log_targets_);
  Eigen::VectorXf noise_;
  bool outward_;
  Eigen::VectorXf wanted_;
};

wire::Bytes encoder_table(const Coder& coder, std::span<const Encoder::Scaling> scalings, float threshold,
                          Table support) {
  const auto size = [](const Rows& layer) { return static_cast<std::uint16_t>(layer.cols()); };
  TableWriter writer;
  writer.value(Encoder::Header{static_cast<std::uint16_t>(scalings.size()), size(coder.encoder.layers[0]),
                               size(coder.encoder.layers[1]), size(coder.bulk.layers[0]),
                               size(coder.bulk.layers[1]), threshold, 0});
  writer.array(scalings);
  for (const Network* network : {&coder.encoder, &coder.extreme, &coder.bulk}) {
    for (const Rows& layer : network->layers)
      writer.array(std::span(layer.data(), static_cast<std::size_t>(layer.size())));
  }
  writer.nested({});
  writer.nested(support);
  return writer.finish();
}

/// Networks this small gain nothing from more rows.
Places training_places(const Classes& classes, Random& random) {
  constexpr std::size_t most = 40000;
  Places places;
  auto members = members_of(classes.ids, classes.count());
  for (Places& own : members) {
    random.shuffle(own);
    own.resize(std::min(own.size(), most / members.size()));
    places.insert(places.end(), own.begin(), own.end());
  }
  return places;
}

}  // namespace

std::vector<Encoder::Scaling> fit_scalings(const Rows& rows) {
  std::vector<Encoder::Scaling> scalings;
  for (const auto& column : rows.colwise()) {
    Eigen::ArrayXf values = column(places_where(column.array().isFinite()));
    const Eigen::Index count = values.size();
    if (count == 0) {
      scalings.push_back({0, 0});
      continue;
    }
    std::nth_element(values.begin(), values.begin() + count / 2, values.end());
    const float median = values[count / 2];
    // A few huge values would flatten the rest, so they count as less.
    Eigen::ArrayXd distances = (values.cast<double>() - median).abs();
    const auto cut = distances.begin() + count * 9 / 10;
    std::nth_element(distances.begin(), cut, distances.end());
    const double spread = *cut > 0 ? distances.min(3 * *cut).mean() : distances.maxCoeff() / 4;
    scalings.push_back({median, spread > 1e-30 ? static_cast<float>(1 / spread) : 0});
  }
  return scalings;
}

Rows scaled(Rows rows, std::span<const Encoder::Scaling> scalings) {
  for (auto row : rows.rowwise()) {
    for (Eigen::Index j = 0; j < row.size(); ++j) row[j] = scalings[static_cast<std::size_t>(j)](row[j]);
  }
  return rows;
}

Rows log_codes(const Encoder& encoder, const Rows& rows) {
  Rows codes(rows.rows(), encoder.code_size());
  for (Eigen::Index i = 0; i < rows.rows(); ++i) {
    encoder.encode(sample_of(rows, i), {codes.row(i).data(), encoder.code_size()});
  }
  return codes;
}

FittedEncoder fit_lhtr(const Rows& rows, const Classes& classes, const LhtrOptions& options) {
  constexpr int most_steps = 4000;
  constexpr int steps_between_checks = 100;
  constexpr int patience = 1200;
  constexpr int folds = 8;
  constexpr std::size_t most_held_out = 2000;
  if (static_cast<std::size_t>(rows.cols()) > Encoder::max_inputs) {
    throw DataError(fmt::format("an encoder takes at most {} columns, and there are {}", Encoder::max_inputs,
                                rows.cols()));
  }
  Random random(options.seed);
  const Places places = training_places(classes, random);
  Examples examples{rows(places, Eigen::all), classes.ids(places),
                    class_weights(classes.ids(places), classes.count()), classes.count()};
  const auto scalings = fit_scalings(examples.features);
  examples.features = scaled(std::move(examples.features), scalings);
  if (examples.features.isZero()) throw DataError("no channel varies, so the classes cannot be told apart");

  // A class with only a handful of rows cannot spare one, unless every class is so.
  Eigen::VectorXi fold_of = stratified_folds(examples.ids, examples.classes, folds, random);
  Eigen::VectorXi sparing = fold_of;
  for (const Places& members : members_of(examples.ids, examples.classes)) {
    if (members.size() < 2 * folds) sparing(members).setOnes();
  }
  if ((sparing.array() == 0).count() >= 2) fold_of = sparing;
  const Places learnt = places_where(fold_of.array() != 0);
  Places held_out = places_where(fold_of.array() == 0);
  random.shuffle(held_out);
  held_out.resize(std::min(held_out.size(), most_held_out));

  LhtrTrainer trainer(examples, options);
  FittedEncoder fitted;
  Coder best = trainer.average();
  double best_loss = INFINITY;
  // A step moves every weight about as far, so the more inputs, the more it moves a unit.
  const float rate = std::min(0.005F, 0.04F / std::sqrt(static_cast<float>(rows.cols())));
  for (int step = 1; step <= most_steps && step <= fitted.steps + patience; ++step) {
    const float done = static_cast<float>(step) / most_steps;
    trainer.step(learnt, rate * (1 - 0.9F * done));
    if (step % steps_between_checks != 0) continue;
    if (options.progress) options.progress("training the encoder", done);
    trainer.rank_radii();
    if (const double loss = trainer.loss_on(held_out); loss < best_loss) {
      best_loss = loss;
      best = trainer.average();
      fitted.steps = step;
    }
  }

  const Eigen::VectorXf log_radii = best.encoder.forward(examples.features).outputs.rowwise().maxCoeff();
  const Places extremes =
      largest(log_radii, std::lround(extreme_share * static_cast<float>(examples.size())));
  // Each class has a component, and those that need more share as many as take half the encoder's flash.
  constexpr std::size_t spare_components = 8;
  const wire::Bytes support =
      fit_support(rows, classes, support_bytes(scalings.size(), classes.names.size() + spare_components));
  fitted.table = encoder_table(best, scalings, log_radii[extremes.back()], support);
  for (const Eigen::Index i : held_out) fitted.held_out.push_back(places[static_cast<std::size_t>(i)]);
  return fitted;
}

}  // namespace tailwatch::fit
