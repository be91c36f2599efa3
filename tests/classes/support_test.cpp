#include "tailwatch/support.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <string>

#include "machine.hpp"
#include "tailwatch/classifier.hpp"
#include "tailwatch/fit/classifier.hpp"
#include "tailwatch/fit/lhtr.hpp"
#include "tailwatch/fit/table_writer.hpp"

namespace tailwatch::fit {
namespace {

/// Turns a row of standard normal noise into one of a class.
using RowLaw = std::function<Eigen::Array4f(int id, const Eigen::Array4f& noise)>;

Rows rows_of_class(const RowLaw& law, int id, Eigen::Index count, std::uint64_t seed) {
  Random random(seed);
  Rows rows(count, 4);
  for (auto row : rows.rowwise())
    row = law(id, Eigen::Array4f::NullaryExpr([&] { return static_cast<float>(random.normal()); }));
  return rows;
}

/// As many rows of each class, one class after another. The first is healthy.
LabelledRows balanced(const RowLaw& law, int classes, Eigen::Index each, std::uint64_t seed) {
  LabelledRows made{Rows(classes * each, 4), {{}, Eigen::VectorXi(classes * each), 0}};
  for (int id = 0; id < classes; ++id) {
    made.rows.middleRows(id * each, each) = rows_of_class(law, id, each, 100 * seed + id);
    made.classes.ids.segment(id * each, each).setConstant(id);
    made.classes.names.push_back(std::to_string(id));
  }
  return made;
}

double share_named(Labeller& labeller, const Rows& rows, int id) {
  double named = 0;
  for (Eigen::Index i = 0; i < rows.rows(); ++i) named += labeller.label(sample_of(rows, i)).id == id ? 1 : 0;
  return named / static_cast<double>(rows.rows());
}

wire::Bytes table_of(const LabelledRows& training, Learner learner) {
  ClassifierOptions options;
  options.learner = learner;
  options.scale = Scale::natural;
  return fit_classifier(training.rows, training.classes, options).table;
}

struct Trained {
  explicit Trained(const LabelledRows& training, Learner learner = Learner::tree)
      : table(table_of(training, learner)) {
    REQUIRE(classifier.open(table) == Status::ok);
  }

  Labeller& labeller() { return classifier; }

  wire::Bytes table;
  StaticClassifier<4> classifier;
};

/// In every channel, class 3 lies within the range of the others.
Eigen::Array4f levels(int id, const Eigen::Array4f& noise) {
  const Eigen::Array44f centres{{0, 0, 0, 0}, {30, 30, 0, 20}, {0, 30, 30, 20}, {15, 10, 15, 20}};
  return centres.row(id).transpose() + noise;
}

TEST_CASE("a new fault amid the known ones is unknown to every learner and to an encoder") {
  const LabelledRows training = balanced(levels, 3, 100, 1);
  const auto check = [](Labeller& labeller) {
    CHECK(worst_recall(labeller, balanced(levels, 3, 300, 2)) > 0.97);
    CHECK(share_named(labeller, rows_of_class(levels, 3, 300, 3), Label::unknown) == 1);
  };
  for (std::size_t learner = 0; learner < learner_names.size(); ++learner) {
    CAPTURE(learner);
    check(Trained(training, static_cast<Learner>(learner)).labeller());
  }
  const wire::Bytes table = fit_lhtr(training.rows, training.classes, {0, false, 1, {}}).table;
  Encoder encoder;
  REQUIRE(encoder.open(table) == Status::ok);
  check(encoder);
}

TEST_CASE("a glitch and a wrong label in training do not hide a new fault") {
  LabelledRows training = balanced(levels, 3, 100, 4);
  training.rows.col(0)(Eigen::seqN(5, 3, 100)).setConstant(9999);
  training.classes.ids[50] = 1;
  CHECK(share_named(Trained(training).labeller(), rows_of_class(levels, 3, 300, 5), Label::unknown) > 0.95);
}

TEST_CASE("a new fault that only parts two channels is unknown, and a missing value is no such fault") {
  const RowLaw law = [](int id, const Eigen::Array4f& noise) {
    const float load = 10 * noise[0];
    return Eigen::Array4f{load, load + noise[1] + (id == 2 ? 20.0F : 0.0F),
                          noise[2] + (id == 1 ? 20.0F : 0.0F), noise[3]};
  };
  Trained trained(balanced(law, 2, 300, 6));
  CHECK(share_named(trained.labeller(), rows_of_class(law, 2, 300, 7), Label::unknown) > 0.95);
  Rows gaps = rows_of_class(law, 0, 300, 8);
  gaps.col(0).setConstant(NAN);
  CHECK(share_named(trained.labeller(), gaps, Label::unknown) < 0.01);
}

TEST_CASE("the noise of a loud class does not hide a quiet new fault among energies") {
  const RowLaw law = [](int id, const Eigen::Array4f& noise) -> Eigen::Array4f {
    return (std::array{0.0F, 10.0F, 3.0F}[id] + (id == 1 ? 0.8F : 0.2F) * noise).exp();
  };
  Trained trained(balanced(law, 2, 300, 9));
  Rows quiet = rows_of_class(law, 2, 300, 10);
  quiet.col(0) /= 400;
  CHECK(share_named(trained.labeller(), quiet, Label::unknown) > 0.95);
  CHECK(share_named(trained.labeller(), rows_of_class(law, 1, 1000, 11), Label::unknown) < 0.01);
}

TEST_CASE("healthy rows stay known while a channel goes on drifting, and with heavy-tailed noise") {
  LabelledRows training = balanced(levels, 2, 1000, 12);
  training.rows.col(2).head(1000) += Eigen::VectorXf::LinSpaced(1000, 0, 100);
  Rows later = rows_of_class(levels, 0, 1000, 13);
  later.col(2) += Eigen::VectorXf::LinSpaced(1000, 100, 200);
  CHECK(share_named(Trained(training).labeller(), later, Label::unknown) < 0.01);

  const RowLaw heavy = [](int id, const Eigen::Array4f& noise) { return levels(id, noise.cube()); };
  CHECK(share_named(Trained(balanced(heavy, 2, 1000, 14)).labeller(), rows_of_class(heavy, 0, 5000, 15),
                    Label::unknown) < 0.005);
}

TEST_CASE("the default budget grows to tell a new fault from many known ones") {
  const RowLaw law = [](int id, const Eigen::Array4f& noise) -> Eigen::Array4f {
    return noise + 20 * Eigen::Array4i{id % 4, id / 4 % 4, id / 16, id == 0 ? 0 : 3}.cast<float>();
  };
  const LabelledRows training = balanced(law, 63, 20, 16);
  CHECK(share_named(Trained(training).labeller(), rows_of_class(law, 63, 300, 17), Label::unknown) > 0.9);

  ClassifierOptions options;
  options.learner = Learner::tree;
  options.budget = 6000;
  const FittedClassifier tight = fit_classifier(training.rows, training.classes, options);
  CHECK(tight.table.size() <= 6000);
  CHECK_FALSE(tight.supports_each_class);
  StaticClassifier<4> classifier;
  REQUIRE(classifier.open(tight.table) == Status::ok);
  CHECK(classifier.label(std::array<float, 4>{0, 0, -500, 0}).id == Label::unknown);
}

/// Two channels of noise 1. Class 0 lies at the origin, and class 1 at (20, 0), with a ray.
struct SmallSupport {
  std::array<Support::Channel, 2> channels{{{0, 0, 0, 1, {}, 0}, {0, 0, 0, 1, {1}, 0}}};
  Support::Component fault{1, {25, 25}, 0.5F, 0.75F};
  Support::Entry entry{20, 1, {16}};

  [[nodiscard]] wire::Bytes table() const {
    constexpr Support::Entry at_origin{0, 1, {16}};
    TableWriter writer;
    writer.value(Support::Header{2, 2});
    writer.array(channels);
    writer.value(Support::Component{0, {25, 25}, 0, 0});
    writer.array(std::array{at_origin, at_origin});
    writer.value(fault);
    writer.array(std::array{entry, at_origin});
    return writer.finish();
  }
};

TEST_CASE("a support confirms a label, overrules it, or calls the sample unknown") {
  const wire::Bytes table = SmallSupport().table();
  Support support;
  REQUIRE(support.open(table, 2, 2) == Status::ok);
  const auto review = [&](std::int16_t id, float first, float second) {
    return support.review({id, 1, 0.9F}, std::array{first, second});
  };
  CHECK(review(1, 22, 3).confidence == 0.9F);
  CHECK(review(1, 2000, 300).id == 1);
  CHECK(review(1, 10, 1).id == 1);
  CHECK(review(0, 22, 3).id == 1);
  CHECK(review(0, 22, 3).confidence == Support::overruled_confidence);
  CHECK(review(0, 2000, 0).id == Label::unknown);
  CHECK(review(1, 2000, 400).id == Label::unknown);
  CHECK(review(1, -2000, 0).id == Label::unknown);
  CHECK(review(1, 20, INFINITY).id == Label::unknown);
}

TEST_CASE("a support is refused if it would read outside a sample, divide by zero or name no class") {
  const auto opens = [](const std::function<void(SmallSupport&)>& damage) {
    SmallSupport support;
    damage(support);
    return Support().open(support.table(), 2, 2) == Status::ok;
  };
  CHECK_FALSE(opens([](SmallSupport& support) { support.channels[1].lags[0] = 2; }));
  CHECK_FALSE(opens([](SmallSupport& support) { support.fault.id = 2; }));
  CHECK_FALSE(opens([](SmallSupport& support) { support.fault.limit.squared_peak = NAN; }));
  CHECK_FALSE(opens([](SmallSupport& support) { support.entry.noise = 0; }));
  CHECK(Support().open(SmallSupport().table(), 3, 2) == Status::invalid);
}

}  // namespace
}  // namespace tailwatch::fit
