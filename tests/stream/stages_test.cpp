// Each stage by itself, with only those that give it its input.

#include <doctest/doctest.h>

#include <algorithm>
#include <deque>
#include <numbers>

#include "monitor/core.hpp"
#include "streams.hpp"

using namespace tailwatch;
using doctest::Approx;

namespace {

/// Formatted memory for the stages of a shape.
struct Bench {
  explicit Bench(const Shape& size) : shape(size), words(memory_needed(size) / 8) {
    Memory::format(bytes(), shape);
  }
  std::byte* bytes() { return reinterpret_cast<std::byte*>(words.data()); }

  Shape shape;
  std::vector<std::uint64_t> words;
  Memory memory{bytes(), shape};
};

/// The stages up to the features, with baselines of 0 and scales of 1, and gates that only `set_gates` sets.
struct Measuring : Bench {
  explicit Measuring(const Shape& size) : Bench(size) {
    for (std::size_t c = 0; c < shape.channels; ++c) expectation.baselines.set_scale(c, 1);
    set_gates(100);
  }
  void set_gates(float gate) const {
    for (const Feature* feature : features.all())
      std::fill_n(feature->margins.gates(), feature->margins.tails(), gate);
  }
  std::span<const Exceedance> take(const std::vector<float>& sample) {
    simd::run([&](auto unit) {
      front_end.take(unit, std::span(sample));
      expectation.compare(unit, front_end, features.signals().residual_gates);
      features.measure(unit, true);
    });
    return features.exceedances();
  }
  [[nodiscard]] float size(FeatureId id, std::size_t c) const { return features.find(id)->traits.sizes[c]; }

  FrontEnd front_end{memory};
  Expectation expectation{memory};
  FeatureBank features{memory, Resolver::everything.features, {}, front_end, expectation};
};

}  // namespace

TEST_CASE("the window gives back the latest samples, also to a window opened on the same state") {
  Bench bench({.channels = 3, .history = 5});
  Window window(bench.memory);
  for (int i = 1; i <= 23; ++i) {
    std::fill_n(window.advance(), 3, static_cast<float>(i));
    Window reopened(bench.memory);
    CHECK(reopened.rows() == i);
    for (int age = 0; age < std::min(i, 5); ++age) CHECK(reopened.row(age)[2] == i - age);
  }
}

TEST_CASE("the front end takes origins off, and lets the last value stand in for a missing one") {
  Bench bench({2});
  FrontEnd front_end(bench.memory);
  front_end.origins()[0] = 1e9F;
  const auto take = [&](double a, double b) {
    front_end.take(simd::Scalar(), std::span<const double>(std::array{a, b}));
  };
  take(1e9 + 0.25, 7);
  CHECK(front_end.values()[0] == 0.25F);
  for (int i = 0; i < 3; ++i) take(1e9, std::nan(""));
  CHECK(front_end.values()[1] == 7);
  CHECK(front_end.missing(1) == 3);
  CHECK(is_missing(front_end.sample()[1]));
  take(1e9, double{infinity});
  CHECK(front_end.gap_ended(1) == 3);
  CHECK(front_end.values()[1] == largest_value);
}

TEST_CASE("baselines find the mean of a normal law, and a scale that gives levels their mean size") {
  Measuring stages(Shape::minimal(1));
  Baselines& baselines = stages.expectation.baselines;
  testing::Plant plant(1);
  for (std::uint32_t age = 0; age < 20'000; ++age) {
    stages.take({500 + 3 * plant.noise()});
    baselines.move_origin(0, stages.front_end, baselines.learn(0, stages.front_end, age, true));
    baselines.plan_moves(1, age);
    baselines.move();
  }
  CHECK(std::abs(stages.front_end.origins()[0] + baselines.baseline(0) - 500) < 0.3F);
  CHECK(baselines[0].scale * mean_level == Approx(3 * std::sqrt(2 / std::numbers::pi)).epsilon(0.03));
}

TEST_CASE("relations learn the coefficients of a linear law") {
  Measuring stages({3});
  Relations& relations = stages.expectation.relations;
  testing::Plant plant(2);
  for (std::uint32_t age = 0; age < 20'000; ++age) {
    const float a = 0.3F * plant.noise();
    const float b = 0.3F * plant.noise();
    stages.take({a, b, 0.5F * a - b + 0.01F * plant.noise()});
    relations.learn(stages.features.signals().levels, age);
  }
  CHECK(relations.weight(0, 2) == Approx(0.5).epsilon(0.01));
  CHECK(relations.weight(1, 2) == Approx(-1).epsilon(0.01));
}

TEST_CASE("each feature has its closed form, in every lane of any number of channels") {
  for (std::uint16_t channels = 1; channels <= 17; ++channels) {
    Measuring stages({channels});
    const std::size_t last = channels - 1U;
    std::vector<float> sample(channels, 1);
    for (int i = 0; i < 10; ++i) {
      sample[last] = channels == 1 || i % 2 == 0 ? 1 : -1;
      stages.take(sample);
    }
    const double first = std::pow(15. / 16, 9);
    const double leaky_sum = 16 * (1 - std::pow(15. / 16, 10));
    CHECK(stages.size(FeatureId::level, 0) == 1);
    CHECK(stages.size(FeatureId::relation, 0) == 1);
    CHECK(stages.size(FeatureId::step, 0) == Approx(std::pow(0.84, 9)));
    CHECK(stages.size(FeatureId::shift, 0) == Approx(leaky_sum));
    CHECK(stages.size(FeatureId::stuck, 0) == 11);
    CHECK(stages.size(FeatureId::noise, last) == Approx((last != 0 ? 2 * (leaky_sum - first) : 0) + first));
  }
}

TEST_CASE("each feature takes the state that its line in the list gives it") {
  Measuring stages({3});
  for (const FeatureSpec& spec : feature_specs) {
    std::vector<float> floats(256);
    std::array<std::uint64_t, feature_object_size / 8> room;
    Signals signals = stages.features.signals();
    FeatureSetup setup{signals,
                       stages.shape,
                       spec.id,
                       {},
                       stages.features.level().margins,
                       Arena(reinterpret_cast<std::byte*>(floats.data())),
                       &floats[128]};
    find_code(Resolver::everything.features, spec.id)->make(room.data(), setup);
    CHECK(setup.state.take<float>(0) - floats.data() == 3 * spec.floats);
  }
}

TEST_CASE("the exceedances are the sizes past their gates, and a missing value has none") {
  Measuring stages(Shape::minimal(11));
  stages.set_gates(1);
  std::vector<float> sample(11, 0.5F);
  sample[3] = 1.5F;
  sample[10] = -1.25F;
  std::span<const Exceedance> found = stages.take(sample);
  REQUIRE(found.size() == 2);
  CHECK((found[0].tail == 3 && found[0].value == 1.5F));
  CHECK((found[1].channel == 10 && found[1].tail == 21 && found[1].value == 1.25F));
  sample[3] = not_a_number;
  CHECK(stages.take(sample).size() == 1);
}

TEST_CASE("evidence is the bits past the floor, summed over channels, and the radius is the largest rank") {
  Measuring stages(Shape::minimal(3));
  Evidence evidence(stages.memory, stages.features);
  stages.set_gates(1);
  for (std::size_t tail = 0; tail < 6; ++tail)
    stages.features.level().margins.curve(tail) = {{.threshold = 1, .log_rank = 8, .slope = 10}, 10, 1e6F};
  const Assessment assessment = evidence.assess(stages.take({1.5F, 0, -1.25F}), false);
  CHECK(assessment.score == 7.5F);
  CHECK(assessment.log_radius == 13);
  Event event;
  evidence.name_causes(assessment, event);
  REQUIRE(event.causes().size() == 2);
  CHECK(event.causes()[0].share == Approx(2. / 3));
  CHECK((event.causes()[1].channel == 2 && event.causes()[1].direction == -1));
}

TEST_CASE("the reservoir holds the k largest radii of separate excursions, as a sort does") {
  Bench bench({.channels = 1, .reservoir = 8});
  Reservoir reservoir(bench.memory);
  std::mt19937 random(3);
  std::vector<int> radii;
  for (std::uint32_t row = 100; row < 20'000; row += 100) {
    radii.push_back(static_cast<int>(256 + random() % 10'000));
    const Assessment assessment{.log_radius = static_cast<float>(radii.back()) / 256};
    if (reservoir.reaches(assessment.log_radius)) reservoir.offer(row, assessment, std::array{1.F});
  }
  std::ranges::sort(radii, std::greater());
  radii.resize(8);
  std::vector<int> kept;
  for (const Reservoir::Entry& entry : reservoir.entries()) kept.push_back(entry.radius);
  CHECK(std::ranges::is_permutation(kept, radii));
}

TEST_CASE("channels that were extreme together three times count once, and any others in full") {
  Bench bench({3});
  Reservoir reservoir(bench.memory);
  const auto score = [&](const std::array<float, 3>& evidence) {
    Assessment assessment{.strongest = std::ranges::max(evidence)};
    assessment.score = evidence[0] + evidence[1] + evidence[2];
    score_learnt_angle(reservoir, evidence, assessment);
    return assessment.score;
  };
  for (const std::uint32_t row : {100U, 200U, 300U}) {
    CHECK(score({8, 6, 0}) == 14);
    reservoir.offer(row, {.log_radius = 12, .strongest = 4}, std::array{4.F, 4.F, 0.F});
  }
  CHECK(score({8, 6, 0}) == Approx(8));
  CHECK(score({8, 6, 3}) == Approx(11));
  CHECK(score({8, 0, 6}) == Approx(14));
  CHECK(score({80, 60, 0}) == Approx(132));
}

TEST_CASE("the calibration gives exponential scores their exact rarity, also past those that it has seen") {
  Bench bench({1});
  Calibration calibration(bench.memory);
  calibration.scores.clear();
  std::mt19937 random(4);
  std::exponential_distribution<float> score(0.25F);
  for (int i = 0; i < 200'000; ++i) calibration.scores.add(score(random));
  calibration.set_rate(1e-5F, false, true);
  CHECK(calibration.threshold() == Approx(5).epsilon(1e-4));
  for (const float x : {10.F, 30.F, 60.F})
    CHECK(calibration.rarity(x) == Approx(x / 4 / std::numbers::ln10).epsilon(0.08));
}

TEST_CASE("the delay queue is first in, first out, also when it is opened again on the same state") {
  Bench bench({1});
  std::deque<float> expected;
  std::mt19937 random(5);
  for (std::uint32_t row = 65'000; row < 66'000; ++row) {
    DelayQueue queue(bench.memory, Section::margin_queue);
    if (queue.full() || queue.due(row)) {
      const Delayed oldest = queue.pop();
      REQUIRE(oldest.value == expected.front());
      expected.pop_front();
    }
    if (random() % 2 == 0) queue.push(0, row, expected.emplace_back(static_cast<float>(row)));
    CHECK((expected.empty() || static_cast<float>(row) - expected.front() < DelayQueue::delay));
  }
}

TEST_CASE("the schedule's ticks account for every sample") {
  Bench bench({1});
  Schedule schedule(bench.memory);
  schedule.state().ready = 1;
  schedule.plan(0);
  int ticks = 0;
  for (std::uint32_t row = 1; row <= 32'000; ++row) {
    const std::uint32_t elapsed = schedule.advance();
    if (elapsed == 0) continue;
    schedule.grow(elapsed);
    schedule.plan(Schedule::oldest);
    REQUIRE(schedule.age() == row);
    ++ticks;
  }
  CHECK(ticks == Approx(1000).epsilon(0.05));
}

TEST_CASE("a disturbance begins at the threshold, and once handled outlasts a few quiet samples") {
  Bench bench({1});
  Disturbance disturbance(bench.memory);
  std::vector<std::uint32_t> lengths;
  for (const float rarity : {3.9F, 4.F, 3.F, 1.F, 1.F, 1.F, 1.F}) {
    disturbance.track(rarity, 4);
    disturbance.state().handling = Disturbance::Handling::announced;
    lengths.push_back(disturbance.length());
  }
  CHECK(lengths == std::vector<std::uint32_t>{0, 1, 2, 3, 4, 0, 0});
}

TEST_CASE("an episode closes after its off-delay, with the number of samples that were in alarm") {
  Bench bench({1});
  Episodes episodes(bench.memory);
  episodes.configure({.off_delay = 5}, 0);
  CHECK(episodes.begin(4, 100).episode == 1);
  std::uint64_t row = 101;
  while (!episodes.recovers(row < 110, false, row)) ++row;
  episodes.close(Ending::recovered, row);
  CHECK(row == 115);
  CHECK(episodes.state().event.length == 15);
}

TEST_CASE("a sensor is missing after four times its usual gap") {
  Bench bench({1});
  FrontEnd front_end(bench.memory);
  SensorFaults sensors(bench.memory);
  const auto gap_until_fault = [&](std::uint32_t longest, std::uint32_t experience) {
    for (std::uint32_t i = 0; i <= longest; ++i) {
      front_end.take(simd::Scalar(), std::span<const float>(std::array{i == 0 ? 1.F : not_a_number}));
      if (sensors.check(0, front_end, 1, experience)) return i;
    }
    return std::uint32_t{0};
  };
  CHECK(gap_until_fault(50, 0) == 0);
  CHECK(gap_until_fault(0, 0) == 0);
  CHECK(gap_until_fault(1000, 1000) == 201);
}

TEST_CASE("wear tells a random walk from noise, and measures noise from its mean") {
  Measuring stages(Shape::minimal(2));
  const Baselines& baselines = stages.expectation.baselines;
  Wear wear(stages.memory);
  testing::Plant plant(6);
  float walk = 0;
  for (int i = 0; i < 10'000; ++i) {
    wear.take(0, 0.55F * plant.noise(), baselines, wear.rates(1), true);
    wear.take(1, walk += 0.02F * plant.noise(), baselines, wear.rates(1), true);
    wear.advance(1);
  }
  wear.fix(true);
  CHECK_FALSE(wear.wanders(0));
  CHECK(wear.wanders(1));
  for (int i = 0; i < 5000; ++i) wear.take(0, 5, baselines, wear.rates(1), true);
  CHECK(wear.average(0) == Approx(5).epsilon(0.01));
}
