#include "tailwatch/monitor.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "streams.hpp"
#include "tailwatch/fast_math.hpp"

using namespace tailwatch;
using testing::eventful_samples;
using testing::Plant;
using testing::sample_at;
using testing::Watched;

TEST_CASE("a monitor refuses a shape or memory that it cannot work with, and then ignores samples") {
  alignas(8) std::array<std::byte, 4096> memory{};
  Monitor monitor(memory);
  CHECK(monitor.start({0}) == Status::invalid);
  CHECK(monitor.start({257}) == Status::invalid);
  CHECK(monitor.start({8}) == Status::too_small);
  CHECK(monitor.load({}) == Status::invalid);
  CHECK(monitor.push(std::array{1.F}).phase == Phase::warming_up);
  CHECK(Monitor(std::span(memory).subspan(4)).start({1}) == Status::misaligned);
}

TEST_CASE("push, push_many and score raise the same events") {
  for (const float rate : {1e-4F, 0.05F}) {
    const std::vector<float> samples = eventful_samples(1, 30'000);
    StaticMonitor<4> pushed;
    StaticMonitor<4> scored;
    StaticMonitor<4> batched;
    for (Monitor* monitor : {&pushed, &scored, &batched}) monitor->configure({.false_alarm_rate = rate});
    std::vector<std::uint64_t> rows;
    for (std::size_t row = 0; row < 30'000; ++row) {
      const Verdict verdict = pushed.push(sample_at(samples, row));
      const Score score = scored.score(sample_at(samples, row));
      REQUIRE((verdict.phase == score.phase && verdict.event == score.event));
      if (verdict.event == EventKind::open) REQUIRE(scored.event().rarity >= -std::log10(rate) - 1e-3F);
      if (verdict.event != EventKind::none) rows.push_back(row + 1);
    }
    std::vector<std::uint64_t> batched_rows;
    for (std::span<const float> rest = samples; !rest.empty();) {
      const Monitor::Progress progress = batched.push_many(rest);
      if (progress.verdict.event != EventKind::none) batched_rows.push_back(batched.event().row);
      rest = rest.subspan(progress.samples * 4);
    }
    CHECK(rows.size() > 10);
    CHECK(rows == batched_rows);
  }
}

TEST_CASE("rarity keeps its promise on a healthy stream") {
  Plant plant(4);
  StaticMonitor<4> monitor;
  std::array<double, 3> reached{};
  constexpr int count = 400'000;
  for (int i = 0; i < count; ++i) {
    const float rarity = monitor.score(plant.next()).rarity;
    for (std::size_t digits = 1; digits <= 3; ++digits)
      reached[digits - 1] += rarity >= static_cast<float>(digits) ? 1 : 0;
  }
  CHECK(reached[0] / count == doctest::Approx(1e-1).scale(0).epsilon(0.3));
  CHECK(reached[1] / count == doctest::Approx(1e-2).scale(0).epsilon(0.3));
  CHECK(reached[2] / count == doctest::Approx(1e-3).scale(0).epsilon(0.4));
  CHECK(monitor.episodes() <= 2 * count / 10'000);
}

TEST_CASE("the default rate is once a day or one in 10,000, whichever is rarer") {
  StaticMonitor<1> monitor;
  CHECK(monitor.false_alarm_rate() == 1e-4F);
  monitor.configure({.sample_period = 600});
  CHECK(monitor.false_alarm_rate() == 1e-4F);
  monitor.configure({.sample_period = 1});
  CHECK(monitor.false_alarm_rate() * 86400 == doctest::Approx(1));
  monitor.configure({.sample_period = 2, .false_alarm_every = 30 * 86400});
  CHECK(monitor.false_alarm_rate() * 15 * 86400 == doctest::Approx(1));
}

TEST_CASE("units, offsets and odd first readings do not hide a fault or raise one") {
  struct Sensor {
    double offset, gain, first, fourth;
  };
  for (const Sensor sensor : {Sensor{1e9, 1e-2, 0, 0}, Sensor{0, 1e-20, 0, 0}, Sensor{-40, 1e30, 0, 0},
                              Sensor{5, 1, 1e38, 0}, Sensor{5, 1, 0, -1e38}}) {
    CAPTURE(sensor.gain);
    CAPTURE(sensor.first + sensor.fourth);
    Plant plant(5);
    StaticMonitor<1> monitor;
    monitor.configure({.false_alarm_rate = 1e-5F});
    for (int i = 0; i < 5000; ++i) {
      const double wild = i == 0 ? sensor.first : i == 3 ? sensor.fourth : 0;
      static_cast<void>(monitor.push(std::array{sensor.offset + sensor.gain * plant.noise() + wild}));
    }
    CHECK(monitor.episodes() == 0);
    CHECK(monitor.push(std::array{sensor.offset + sensor.gain * 15}).alarm());
  }
}

TEST_CASE("counts from a 32-bit converter keep their low bits") {
  Plant plant(6);
  StaticMonitor<1> monitor;
  constexpr std::int32_t middle = 2'000'000'001;
  for (int i = 0; i < 3000; ++i)
    static_cast<void>(monitor.push(std::array{middle + static_cast<std::int32_t>(3 * plant.noise())}));
  CHECK(monitor.push(std::array{middle + 50}).alarm());
}

TEST_CASE("a missing value is no extreme, and infinity is one") {
  Watched w(7, {.false_alarm_rate = 1e-6F});
  w.settle();
  w.run(3000, [](std::vector<float>& x, int i) {
    if (i % 500 < 10) x[0] = not_a_number;
    if (i % 700 == 0) std::ranges::fill(x, not_a_number);
    if (i % 3 != 0) x[3] = not_a_number;
  });
  CHECK(w.events.empty());
  for (const float wild : {infinity, -infinity, 3e38F, -3e38F}) {
    w.events.clear();
    w.run(1, [wild](std::vector<float>& x, int) { x[2] = wild; });
    w.run(1000, [](std::vector<float>& x, int i) { x[2] = i == 500 ? 1e-44F : x[2]; });
    REQUIRE(w.events.size() == 2);
    CHECK(std::isfinite(w.events[1].rarity));
  }
}

TEST_CASE("a channel that comes back after a gap is still in step with its twin") {
  std::size_t episodes = 0;
  for (unsigned seed = 1; seed <= 10; ++seed) {
    Watched w(seed);
    w.run(40'000,
          [](std::vector<float>& x, int i) { x[0] = i % 500 > 10 && i % 500 < 200 ? not_a_number : x[0]; });
    episodes += w.pages();
  }
  // Four are promised.
  CHECK(episodes <= 8);
}

TEST_CASE("a model with a published score is refused until its scorer is attached") {
  struct First final : Scorer {
    float score(std::span<const float> sample) override { return sample[0]; }
  } scorer;
  Watched w(1);
  w.run(1000);
  const std::vector<std::byte> start(w.monitor.state().begin(), w.monitor.state().end());
  Model model{.id = 1, .shape = w.monitor.shape()};
  model.parts[static_cast<std::size_t>(Part::start)] = model.parts[static_cast<std::size_t>(Part::scorer)] =
      start;
  CHECK(w.monitor.load(model) == Status::stage_not_enabled);
  CHECK(w.monitor.model_id() == 0);
  w.monitor.attach(&scorer);
  CHECK(w.monitor.load(model) == Status::ok);
}

TEST_CASE("the reservoir keeps the largest samples, and their angles point at the channels that made them") {
  Watched w(8, {});
  w.run(20'000, [](std::vector<float>& x, int i) {
    x[2] += i > 10'000 && i % 400 == 0 ? 1e-3F * static_cast<float>(i) : 0.F;
  });
  std::array<float, 4> shares{};
  w.monitor.angular_measure(shares);
  CHECK(shares[2] > 0.6F);
  CHECK(shares[0] + shares[1] + shares[2] + shares[3] == doctest::Approx(1));
  CHECK(w.monitor.radial_threshold() > 1000);
}

TEST_CASE("rows are counted past 32 bits") {
  Watched w(9);
  w.settle();
  const std::uint64_t rows = (std::uint64_t{1} << 32) - 100;
  std::ranges::copy(std::as_bytes(std::span(&rows, 1)), testing::section(w.monitor, Section::window).begin());
  REQUIRE(w.monitor.resume() == Status::ok);
  w.run(5000);
  w.run(1, [](std::vector<float>& x, int) { x[2] = 20; });
  REQUIRE(w.events.size() == 1);
  CHECK(w.events[0].row == rows + 5001);
}

TEST_CASE("a monitor of 256 channels names the one at fault") {
  Plant plant(10);
  std::vector<std::byte> memory(memory_needed({256}));
  Monitor monitor(memory);
  REQUIRE(monitor.start({256}) == Status::ok);
  std::vector<float> x(256);
  for (int i = 0; i <= 1500; ++i) {
    std::ranges::generate(x, [&plant] { return plant.noise(); });
    x[201] += i == 1500 ? 40.F : 0.F;
    static_cast<void>(monitor.push(x));
  }
  REQUIRE(monitor.phase() == Phase::alarm);
  CHECK(monitor.event().causes()[0].channel == 201);
}
