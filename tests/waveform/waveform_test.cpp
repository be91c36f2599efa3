#include "tailwatch/waveform.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "tailwatch/detector/vector_fft.hpp"
#include "tailwatch/fit/normal.hpp"
#include "tailwatch/fit/random.hpp"
#include "tailwatch/fit/table_writer.hpp"
#include "tailwatch/fit/waveform.hpp"
#include "tailwatch/wire/host_monitor.hpp"

using namespace tailwatch;
using waveform::Analyser;

namespace {

constexpr std::size_t window = 256, hop = 128, axes = 2;

fit::WaveformPlan small_plan() {
  fit::WaveformChoices choices;
  choices.window = window;
  choices.overlap = 0.5;
  choices.orders = {{"flaw", 2.5}};
  return fit::plan_waveforms(
      choices, {.rate = 4000, .axes = {"x", "y"}, .slow = {"rpm"}, .speed = 0, .rpm = 3000, .training = {}});
}

std::vector<std::int16_t> counts(std::size_t frames, double size, std::uint64_t seed) {
  fit::Random random(seed);
  std::vector<std::int16_t> values(frames * axes);
  for (std::int16_t& value : values) value = static_cast<std::int16_t>(size * random.normal());
  return values;
}

wire::ModelFile noise_model() {
  fit::WaveformPlan plan = small_plan();
  wire::Bytes memory(1 << 14);
  Analyser analyser;
  REQUIRE(analyser.open(plan.table, memory) == Status::ok);
  fit::Rows rows(64, plan.channels.size());
  for (Eigen::Index row = 0; row < rows.rows(); ++row) {
    analyser.take(counts(window, 100, 100 + row), 1);
    std::ranges::copy(analyser.analyse(std::array{3000.F}), rows.row(row).begin());
  }
  wire::ModelFile model;
  const std::vector<float> origins(plan.channels.size());
  fit::TableWriter writer;
  writer.array(origins);
  model[Part::origins] = writer.finish();
  fit::fit_normal(rows, origins, {.measured = analyser.plan().measured(), .progress = {}}, model);
  model[Part::waveform] = plan.table;
  model.id = 1;
  return model;
}

double worst_error(const std::vector<float>& in, const std::vector<float>& out) {
  const std::size_t points = in.size() / 2;
  double worst = 0;
  for (std::size_t k = 0; k < points; k += 7) {
    std::complex<double> sum;
    for (std::size_t i = 0; i < points; ++i) {
      sum +=
          std::complex<double>(in[2 * i], in[2 * i + 1]) *
          std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(i * k) / static_cast<double>(points));
    }
    worst = std::max(worst, std::abs(sum - std::complex<double>(out[2 * k], out[2 * k + 1])));
  }
  return worst / std::sqrt(points);
}

}  // namespace

TEST_CASE("each transform is the discrete Fourier transform") {
  fit::Random random(1);
  for (const std::size_t points : {32, 64, 128, 256, 1024}) {
    std::vector<float> in(2 * points), out(2 * points);
    for (float& part : in) part = static_cast<float>(random.normal());
    wire::Bytes plan(TAILWATCH_FFT_PLAN_SIZE(points));
    REQUIRE(tailwatch_fft_plan(plan.data(), points) != 0);
    tailwatch_fft(plan.data(), in.data(), out.data());
    CHECK(worst_error(in, out) < 2e-6);
    if (const auto faster = detector::vector_fft(points * waveform::Plan::envelope_step)) {
      std::ranges::fill(out, 0.F);
      faster->forward(points, in.data(), out.data());
      CHECK(worst_error(in, out) < 5e-6);
    }
  }
}

TEST_CASE("a waveform input") {
  const wire::ModelFile model = noise_model();
  wire::HostMonitor monitor(model.view(), {});
  StaticWaveformInput<1 << 14> input(monitor);
  const std::array rpm{3000.F};

  SUBCASE("gives the same events for blocks of any length, as counts or as floats") {
    std::vector<std::int16_t> values = counts(40 * hop, 100, 2);
    values.append_range(counts(10 * hop, 1000, 3));
    const std::vector<float> floats(values.begin(), values.end());
    for (const std::size_t frames : {1, 77, 128, 100'000}) {
      monitor.relearn();
      REQUIRE(input.open() == Status::ok);
      const std::uint64_t before = monitor.rows();
      std::vector<std::uint64_t> opened;
      for (std::size_t at = 0; at < values.size();) {
        const std::size_t size = std::min(frames * axes, values.size() - at);
        const WaveformInput::Progress progress =
            frames == 77 ? input.push(std::span(floats).subspan(at, size), rpm)
                         : input.push(std::span(values).subspan(at, size), 1, rpm);
        at += progress.values;
        if (progress.verdict.event == EventKind::open) opened.push_back(monitor.rows() - before);
      }
      CHECK(opened == std::vector<std::uint64_t>{40});
      CHECK(monitor.rows() - before == 49);
      CHECK(input.reading(0) == doctest::Approx(1000).epsilon(0.15));
    }
  }

  SUBCASE("begins its window again with a snapshot") {
    static_cast<void>(input.push(counts(window - 1, 100, 4), 1, rpm));
    input.restart();
    static_cast<void>(input.push(counts(window - 1, 100, 5), 1, rpm));
    CHECK(monitor.rows() == 0);
    static_cast<void>(input.push(counts(1, 100, 6), 1, rpm));
    CHECK(monitor.rows() == 1);
  }

  SUBCASE("makes a window with a missing or absurd sample missing, and recovers") {
    for (const float bad : {NAN, INFINITY, 3e38F}) {
      std::vector<float> values(window * axes, 1);
      values[10] = bad;
      input.restart();
      static_cast<void>(input.push(values, rpm));
      for (std::size_t c = 0; c < (model.shape.channels - 1) / axes; ++c) CHECK(std::isnan(input.reading(c)));
    }
    input.restart();
    static_cast<void>(input.push(counts(window, 100, 7), 1, rpm));
    CHECK(input.reading(0) == doctest::Approx(100).epsilon(0.15));
  }

  SUBCASE("is refused with too little memory, or a model of plain rows, and then never says normal") {
    StaticWaveformInput<4096> small(monitor);
    CHECK(small.open() == Status::too_small);
    REQUIRE(input.open() == Status::ok);
    wire::ModelFile plain = model;
    plain[Part::waveform].clear();
    REQUIRE(monitor.load(plain.view()) == Status::ok);
    for (WaveformInput* refused : std::array<WaveformInput*, 2>{&small, &input}) {
      const auto progress = refused->push(counts(window, 100, 8), 1);
      CHECK(progress.values == window * axes);
      CHECK(progress.verdict.phase == Phase::warming_up);
    }
    CHECK(input.open() == Status::mismatch);
  }
}

TEST_CASE("a damaged plan is refused, or is safe to run") {
  const wire::Bytes whole = small_plan().table;
  const std::vector<std::int16_t> values = counts(window, 100, 9);
  fit::Random random(10);
  int opened = 0;
  for (std::size_t trial = 0; trial < 4 * whole.size(); ++trial) {
    wire::Bytes table = whole;
    table[trial / 4] = static_cast<std::byte>(trial % 4 == 0 ? 0xff : random.bits());
    waveform::Plan plan;
    if (plan.open(table) != Status::ok) continue;
    ++opened;
    wire::Bytes memory(Analyser::memory_needed(plan.header()));
    Analyser analyser;
    REQUIRE(analyser.open(table, memory) == Status::ok);
    while (analyser.wanted() != 0) analyser.take(values, 1);
    const float rpm = std::array{0.F, -1e30F, NAN, 3000.F}[trial % 4];
    CHECK(std::ranges::none_of(analyser.analyse({&rpm, 1}), [](float level) { return std::isinf(level); }));
  }
  CHECK(opened > 100);
  CHECK(waveform::Plan().open(Table(whole).first(whole.size() - 4)) == Status::invalid);
}
