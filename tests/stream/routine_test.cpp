// The parts of the routine, and counters and angles, each against an answer that is worked out another way.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "monitor/core.hpp"
#include "streams.hpp"

using namespace tailwatch;
using namespace tailwatch::testing;
using doctest::Approx;

namespace {

constexpr std::uint32_t monday = 1'767'571'200;
constexpr int minutes_in_day = 1440;
constexpr Settings by_the_minute{.sample_period = 60, .false_alarm_every = 30 * 86400};

/// What a form makes of each reading in turn.
template <class T>
std::vector<float> converted(Form& form, const std::vector<T>& readings) {
  std::vector<float> values;
  float before = not_a_number;
  for (const T reading : readings) {
    const auto plain = static_cast<float>(reading);
    const bool gauge = form.kind() == Form::Kind::gauge;
    if (gauge) form.observe(plain, before);
    values.push_back(gauge ? plain : form.convert(SplitFloat::of(reading), 1));
    before = plain;
  }
  return values;
}

/// Runs for 3 minutes in every 40.
void sump(std::vector<float>& x, int minute) { x[2] = minute % 40 < 3 ? 4 + 0.1F * x[2] : 0; }

}  // namespace

TEST_CASE("peaks are the largest of the separate excursions, and an old one makes way") {
  Plant plant(1);
  Peaks peaks{};
  std::vector<float> tops;
  for (std::uint32_t excursion = 0; excursion < 300; ++excursion) {
    const float top = tops.emplace_back(std::exp(plant.noise()));
    for (const float part : {0.6F, 1.F, 0.F, 0.9F, 0.F, 0.F, 0.F}) peaks.take(part * top, excursion, {2, 0});
  }
  std::ranges::sort(tops, std::greater{});
  for (std::size_t rank = 0; rank < 4; ++rank) CHECK(peaks[rank] == Approx(tops[rank]).epsilon(0.005));
  CHECK(peaks.anchor() == Approx(std::sqrt(tops[1] * tops[2])).epsilon(0.005));
  peaks.expire(5000, 6000, Refill::nothing);
  CHECK(peaks[0] == Approx(tops[0]).epsilon(0.005));
  peaks.expire(7000, 6000, Refill::nothing);
  CHECK(peaks[0] == Approx(tops[1]).epsilon(0.005));
}

TEST_CASE("the precision matrix leaves each channel its own noise, whatever the units") {
  std::array<float, 32> memory{};
  Arena arena(reinterpret_cast<std::byte*>(memory.data()));
  Precision precision(arena, arena, 3);
  for (std::size_t c = 0; c < 3; ++c) precision.forget(c);
  const std::array<float, 3> deviations{1e-4F, 1e5F, std::sqrt(5.25F)};
  const std::array<float, 3> none_left_out{};
  Plant plant(2);
  double squares = 0;
  for (std::uint32_t now = 1; now <= 6000; ++now) {
    const float a = plant.noise();
    const float b = plant.noise();
    const float own = 0.5F * plant.noise();
    const std::array levels{1e-4F * a, 1e5F * b, 2 * a - b + own};
    for (std::size_t c = 0; c < 3; ++c) precision.set_level(c, levels[c]);
    const float rate = weight_in_mean(now + 2, 4096);
    precision.update(none_left_out.data(), now, rate);
    if (now > 5000) squares += std::pow(precision.residual(2) - own, 2);
    precision.maintain(now % 3, deviations[now % 3], rate);
  }
  CHECK(std::sqrt(squares / 1000) < 0.04);
  CHECK(precision.dependence(2, 0) == Approx(4 / 4.25).epsilon(0.02));
}

TEST_CASE("a calendar knows each hour of a working day and of a weekend") {
  CHECK(Calendar::hour_of(monday + 3 * 3600, true) == 3);
  CHECK(Calendar::hour_of(monday + 5 * 86400, true) == 24);
  CHECK(Calendar::hour_of(monday + 7 * 86400 - 1, true) == 47);
  CHECK(Calendar::hour_of(monday + 7 * 86400 - 1, false) == 23);
  Calendar calendar{};
  Plant plant(3);
  for (std::size_t visit = 0; visit < 24 * 40; ++visit) {
    for (int minute = 0; minute < 60; ++minute)
      calendar.note(visit % 24, static_cast<float>(visit % 24) + plant.noise());
    calendar.end_hour(visit % 24, 60, 0, true);
  }
  CHECK(calendar.compare(9, 14, 0).offset == Approx(5).epsilon(0.03));
  CHECK(calendar.compare(9, 14, 0).spread == Approx(1.1).epsilon(0.1));
  CHECK(calendar.last_hour().spread == Approx(1.1 / std::sqrt(60)).epsilon(0.4));
  CHECK(calendar.compare(33, 14, 0).spread == 0);
}

TEST_CASE("a total gives its exact rate through resets, wraps and dropouts, however large it is") {
  std::vector<double> totals;
  std::vector<std::int32_t> counts;
  for (int i = 0; i < 400; ++i) {
    totals.push_back(i == 200 ? 0 : (i < 100 ? 0 : 3e8) + 0.125 * i);
    counts.push_back((60'000 + 700 * i) % 65'536);
  }
  Form total{};
  const std::vector<float> rates = converted(total, totals);
  CHECK(std::count(rates.begin() + 101, rates.end(), 0.125F) == 297);
  CHECK((is_missing(rates[200]) && is_missing(rates[201])));
  Form wrapping{};
  const std::vector<float> pulses = converted(wrapping, counts);
  REQUIRE(wrapping.kind() == Form::Kind::counter);
  CHECK(std::count(pulses.begin() + 100, pulses.end(), 700.F) == 296);
  CHECK(std::count_if(pulses.begin() + 100, pulses.end(), is_missing) == 4);
}

TEST_CASE("a gauge that began by rising, or that switches between its ends, stays a gauge") {
  std::vector<float> warming;
  std::vector<float> switching;
  for (int i = 0; i < 400; ++i) {
    warming.push_back(20 + 10 * std::sin(static_cast<float>(i) / 60));
    switching.push_back(i % 20 < 10 ? 0.F : 350.F);
  }
  for (const std::vector<float>& readings : {warming, switching}) {
    Form form{};
    CHECK(converted(form, readings).back() == readings.back());
    CHECK(form.kind() == Form::Kind::gauge);
  }
}

TEST_CASE("a direction has no jump at either kind of end") {
  for (const float lowest : {0.F, -180.F}) {
    std::vector<float> readings;
    readings.reserve(500);
    for (int i = 0; i < 500; ++i)
      readings.push_back(lowest + std::fmod(360.5F + 40 * std::sin(static_cast<float>(i) / 9), 360.F));
    Form form{};
    const std::vector<float> values = converted(form, readings);
    REQUIRE(form.kind() == Form::Kind::angle);
    for (std::size_t i = 100; i < values.size(); ++i) {
      CHECK(std::abs(values[i] - values[i - 1]) < 5);
      CHECK(form.as_read(values[i]) == Approx(readings[i]).epsilon(1e-3));
    }
  }
}

TEST_CASE("a machine that stops cycling stands in alarm until it runs, with or without the time") {
  for (const bool timed : {false, true}) {
    Watched w(4, by_the_minute);
    if (timed) w.monitor.set_time({monday});
    w.run(20 * minutes_in_day, sump);
    w.events.clear();
    w.run(3 * minutes_in_day, [](std::vector<float>& x, int) { x[2] = 0; });
    REQUIRE(w.pages() == 1);
    const Cause cause = w.of(EventKind::open)[0].causes()[0];
    CHECK((cause.channel == 2 && cause.symptom == Symptom::idle));
    CHECK(cause.observed() < 200);
    CHECK(cause.expected() == Approx(37).epsilon(0.05));
    CHECK((w.in_alarm() && w.monitor.health(2) <= 50));
    w.run(600, sump);
    CHECK((!w.in_alarm() && w.pages() == 1));
  }
}

TEST_CASE("a departure from routine outlasts a restart at any row, and can be acknowledged") {
  Watched w(5, by_the_minute);
  w.run(12 * minutes_in_day, sump);
  StaticMonitor<Plant::channels> restarted;
  restarted.configure(by_the_minute);
  std::vector<std::byte> saved(w.monitor.state().begin(), w.monitor.state().end());
  for (int i = 0; i < 300; ++i) {
    REQUIRE(restarted.restore(saved, w.monitor.shape()) == Status::ok);
    std::vector<float> x = w.plant.next();
    x[2] = 0;
    REQUIRE(restarted.push(x).event == w.monitor.push(x).event);
    saved.assign(restarted.state().begin(), restarted.state().end());
  }
  CHECK(std::ranges::equal(saved, w.monitor.state()));
  REQUIRE(w.in_alarm());
  w.monitor.acknowledge();
  w.events.clear();
  w.run(minutes_in_day, [](std::vector<float>& x, int) { x[2] = 0; });
  w.run(minutes_in_day, sump);
  CHECK((w.pages() == 0 && !w.in_alarm()));
}

TEST_CASE("a brief fault is one page, and its echo in the slow averages is none") {
  Watched w(6, by_the_minute);
  w.run(12 * minutes_in_day);
  w.events.clear();
  w.run(10, [](std::vector<float>& x, int) { x[2] += 60; });
  w.run(1000);
  CHECK((w.pages() == 1 && !w.in_alarm()));
}

TEST_CASE("a resolver without a stage refuses a shape that lists it") {
  std::vector<std::uint64_t> memory(memory_needed(Shape{1}) / 8);
  Monitor monitor(std::as_writable_bytes(std::span(memory)));
  CHECK(monitor.start({1, with(FeatureSet::levels, FeatureId::routine)}, Resolver::levels) ==
        Status::stage_not_enabled);
}
