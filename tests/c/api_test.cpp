// The parts of the C API that the emulated cores do not exercise.

#include <doctest/doctest.h>
#include <tailwatch.h>

#include <cmath>
#include <random>
#include <vector>

#include "tailwatch/pipeline.hpp"
#include "tailwatch/regression.hpp"
#include "tailwatch/wire/files.hpp"
#include "tailwatch/wire/footprint.hpp"

using namespace tailwatch;

namespace {

std::vector<float> gaussian_values(std::size_t count) {
  std::mt19937 random(1);
  std::normal_distribution<float> noise;
  std::vector<float> values(count);
  for (float& value : values) value = noise(random);
  return values;
}

struct TwoChannels {
  TwoChannels() { tailwatch_init(&monitor, 2, memory.data(), 8 * memory.size()); }

  tailwatch_status load(const wire::ModelFile& model) {
    files.push_back(wire::encode(model));
    return tailwatch_load_file(&monitor, files.back().data(), files.back().size());
  }

  tailwatch_monitor monitor{};
  std::vector<std::uint64_t> memory = std::vector<std::uint64_t>(TAILWATCH_MEMORY(2) / 8 + 100);
  std::vector<wire::Bytes> files;
};

template <class T>
wire::Bytes bytes_of(const T& value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return {bytes.begin(), bytes.end()};
}

/// Predicts `10 + weight * (first channel - 1)`.
wire::ModelFile model_with_regression(float weight) {
  StaticMonitor<2> learnt;
  wire::ModelFile model;
  model.shape = learnt.shape();
  model.channels = {"a", "b"};
  model[Part::origins] = bytes_of(std::array{1.F, 0.F});
  model[Part::start].assign(learnt.state().begin(), learnt.state().end());
  struct {
    Regression::Header header;
    std::array<Regression::Term, 2> terms;
  } table{};
  table.header.origin = 10;
  table.terms[0].weight = weight;
  model[Part::regression] = bytes_of(table);
  return model;
}

}  // namespace

TEST_CASE("the memory macros are enough, and in whole words, for every number of channels") {
  for (std::uint16_t channels = 1; channels <= max_channels; ++channels) {
    CHECK(TAILWATCH_MEMORY(channels) >= memory_needed(Shape{channels}));
    CHECK(TAILWATCH_MINIMAL_MEMORY(channels) >= memory_needed(Shape::minimal(channels)));
    CHECK(TAILWATCH_MEMORY(channels) % 8 + TAILWATCH_MINIMAL_MEMORY(channels) % 8 == 0);
  }
}

TEST_CASE_FIXTURE(TwoChannels, "a monitor that could not start ignores samples") {
  tailwatch_init(&monitor, 2, memory.data(), 100);
  CHECK(tailwatch_start(&monitor) == TAILWATCH_TOO_SMALL);
  CHECK(tailwatch_push(&monitor, gaussian_values(2).data()).phase == TAILWATCH_WARMING_UP);
  tailwatch_init(&monitor, 65538, memory.data(), 8 * memory.size());
  CHECK(tailwatch_start(&monitor) == TAILWATCH_INVALID);
}

TEST_CASE_FIXTURE(TwoChannels, "a latched episode names its channel and lasts until it is acknowledged") {
  REQUIRE(tailwatch_start(&monitor) == TAILWATCH_OK);
  tailwatch_settings settings{};
  settings.false_alarm_rate = 1e-7F;
  settings.latch = true;
  tailwatch_configure(&monitor, &settings);
  std::vector<float> values = gaussian_values(2 * 4000);
  values[2 * 3000 + 1] = -500;

  tailwatch_verdict verdict{};
  while (tailwatch_rows(&monitor) < 4000 && verdict.event != TAILWATCH_OPEN) {
    const auto done = static_cast<std::size_t>(tailwatch_rows(&monitor));
    tailwatch_push_many(&monitor, &values[2 * done], 4000 - done, &verdict);
  }
  tailwatch_event event;
  tailwatch_last_event(&monitor, &event);
  CHECK(event.row == 3001);
  CHECK(event.causes[0].channel == 1);
  CHECK(event.causes[0].direction == -1);
  CHECK(event.causes[0].observed == doctest::Approx(-500));

  CHECK(tailwatch_push_many(&monitor, values.data(), 500, &verdict) == 500);
  CHECK(verdict.phase == TAILWATCH_ALARM);
  CHECK(tailwatch_health(&monitor) == 100);
  const std::array broken{0.F, -500.F};
  for (int i = 0; i < 100; ++i) tailwatch_push(&monitor, broken.data());
  CHECK(tailwatch_health(&monitor) < 10);
  CHECK(tailwatch_channel_health(&monitor, 1) < 10);
  tailwatch_acknowledge(&monitor);
  CHECK(tailwatch_push(&monitor, values.data()).event == TAILWATCH_CLOSE);
  tailwatch_last_event(&monitor, &event);
  CHECK(event.ending == TAILWATCH_ACKNOWLEDGED);
}

TEST_CASE_FIXTURE(TwoChannels, "a model is loaded with all its stages, or changes nothing") {
  const std::array sample{3.F, 0.F};
  CHECK(load(model_with_regression(2)) == TAILWATCH_STAGE_NOT_ENABLED);
  CHECK(std::isnan(tailwatch_predict(&monitor, sample.data()).value));
  tailwatch_enable_regression(&monitor);
  REQUIRE(load(model_with_regression(2)) == TAILWATCH_OK);
  CHECK(tailwatch_predict(&monitor, sample.data()).value == 14);

  const auto before = memory;
  wire::ModelFile bad = model_with_regression(5);
  SUBCASE("a bad stage") { bad[Part::regression].resize(8); }
  SUBCASE("a bad monitor") { bad[Part::start].resize(8); }
  CHECK(load(bad) == TAILWATCH_INVALID);
  CHECK(memory == before);
  CHECK(tailwatch_predict(&monitor, sample.data()).value == 14);

  wire::ModelFile plain = model_with_regression(0);
  plain[Part::regression].clear();
  REQUIRE(load(plain) == TAILWATCH_OK);
  CHECK(std::isnan(tailwatch_predict(&monitor, sample.data()).value));
}

TEST_CASE_FIXTURE(TwoChannels, "the memory that a model is said to need is exactly enough") {
  const wire::ModelFile model = model_with_regression(1);
  const std::size_t needed = wire::footprint(model).memory;
  for (const std::size_t size : {needed, needed - 1}) {
    tailwatch_init(&monitor, 2, memory.data(), size);
    tailwatch_enable_regression(&monitor);
    CHECK(load(model) == (size == needed ? TAILWATCH_OK : TAILWATCH_TOO_SMALL));
  }
}
