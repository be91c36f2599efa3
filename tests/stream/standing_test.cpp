// An alarm stands while its fault does, and blinds the monitor to nothing.

#include <doctest/doctest.h>

#include <functional>

#include "streams.hpp"

using namespace tailwatch;
using testing::Watched;

namespace {

using Sample = std::vector<float>;
using Damage = std::function<void(Sample&, int)>;

/// Rare enough that no test sees a false alarm.
constexpr Settings rare{.false_alarm_rate = 1e-6F};

Damage offset(std::size_t channel, float by) {
  return [=](Sample& x, int) { x[channel] += by; };
}

struct LastingFault {
  const char* name;
  Damage damage;
};

const std::vector<LastingFault> lasting_faults{
    {"a large offset", offset(2, 30)},
    {"a small offset", offset(2, -4)},
    {"an offset between twins", offset(0, 1)},
    {"a reversed twin", [](Sample& x, int) { x[1] = -x[1]; }},
    {"ten times the noise", [](Sample& x, int) { x[2] *= 10; }},
    {"an error code", [](Sample& x, int) { x[0] = -127; }},
    {"a frozen sensor", [](Sample& x, int) { x[2] = 0.25F; }},
    {"no values", [](Sample& x, int) { x[1] = not_a_number; }},
};

}  // namespace

TEST_CASE(
    "a lasting fault stands, leaves other channels sensitive, and closes as recovered soon after it ends") {
  for (const LastingFault& fault : lasting_faults) {
    for (const int length : {150, 40'000}) {
      CAPTURE(std::string(fault.name));
      CAPTURE(length);
      Watched w(1, rare);
      w.settle();
      w.run(length, fault.damage);
      CHECK(w.in_alarm());
      CHECK(w.monitor.health() <= 50);
      CHECK(w.monitor.health(3) == 100);
      CHECK(w.of(EventKind::close).empty());
      CHECK((w.pages() == 1 || w.pages() == 2));
      if (length > 1000) CHECK(w.catches(3, 20, fault.damage));

      w.run(200, fault.damage);
      w.events.clear();
      w.run(150);
      REQUIRE(w.events.size() == 1);
      CHECK(w.events[0].ending == Ending::recovered);
      CHECK(w.events[0].episode == w.monitor.episodes());
      w.run(3000);
      CHECK(w.events.size() == 1);
      CHECK(w.monitor.health() == 100);
      CHECK(w.catches(2, 20, offset(2, 0)));
    }
  }
}

TEST_CASE("a standing alarm outlasts a restart at any row") {
  for (const LastingFault& fault : lasting_faults) {
    CAPTURE(std::string(fault.name));
    Watched w(2, rare);
    w.settle();
    StaticMonitor<4> restarted;
    restarted.configure(rare);
    REQUIRE(restarted.restore(w.monitor.state(), w.monitor.shape()) == Status::ok);
    for (int i = 0; i < 700; ++i) {
      Sample x = w.plant.next();
      if (i < 500) fault.damage(x, i);
      const std::vector<std::byte> saved(restarted.state().begin(), restarted.state().end());
      REQUIRE(restarted.restore(saved, w.monitor.shape()) == Status::ok);
      REQUIRE(restarted.push(x).event == w.monitor.push(x).event);
    }
    CHECK(restarted.episodes() > 0);
    CHECK(std::ranges::equal(restarted.state(), w.monitor.state()));
  }
}

TEST_CASE("the same fault made worse is a new episode, and only the last is closed") {
  Watched w(3, rare);
  w.settle();
  w.run(1000, offset(2, 20));
  w.run(1000, offset(2, 40));
  CHECK(w.catches(2, 20, offset(2, 40)));
  w.run(1000, offset(2, 40));
  CHECK(w.of(EventKind::close).empty());
  w.run(50);
  REQUIRE(w.of(EventKind::close).size() == 1);
  CHECK(w.of(EventKind::close)[0].episode == 3);
}

TEST_CASE("the alarm stands until the last of two faults is over") {
  Watched w(4, rare);
  w.settle();
  w.run(500, offset(2, 30));
  w.run(500, [](Sample& x, int) { x = {x[0], x[1], x[2] + 30, x[3] - 30}; });
  w.run(500, offset(3, -30));
  CHECK(w.events.size() == 2);
  CHECK(w.catches(2, 20, offset(3, -30)));
  w.run(50);
  CHECK_FALSE(w.in_alarm());
}

TEST_CASE("a ramp up pages a few times, and a slow recovery not at all") {
  Watched w(5, rare);
  w.settle();
  w.run(2000, [](Sample& x, int i) { x[2] += std::min(0.2F * static_cast<float>(i), 200.F); });
  CHECK((w.pages() >= 2 && w.pages() <= 4));
  w.events.clear();
  w.run(400, [](Sample& x, int i) { x[2] += 200 * std::exp(-static_cast<float>(i) / 100); });
  CHECK(w.events.empty());
  w.run(400, [](Sample& x, int i) { x[2] += 200 * std::exp(-static_cast<float>(400 + i) / 100); });
  REQUIRE(w.events.size() == 1);
  CHECK(w.events[0].ending == Ending::recovered);
}

TEST_CASE("acknowledging closes at the next sample, whatever the fault and its age, also when frozen") {
  for (const LastingFault& fault : lasting_faults) {
    for (const auto& [frozen, age] : {std::pair{false, 0}, {false, 3000}, {true, 0}, {true, 3000}}) {
      const std::string trial = fault.name + (" after " + std::to_string(age)) + (frozen ? ", frozen" : "");
      CAPTURE(trial);
      Watched w(6, rare);
      w.settle();
      w.monitor.configure({.false_alarm_rate = 1e-6F, .frozen = frozen});
      while (!w.in_alarm() && w.monitor.rows() < 31'000) w.run(1, fault.damage);
      w.run(age, fault.damage);
      w.events.clear();
      w.monitor.acknowledge();
      w.run(1, fault.damage);
      REQUIRE(w.events.size() == 1);
      CHECK(w.events[0].ending == Ending::acknowledged);
      w.run(2000, fault.damage);
      // Nor is the repair any news.
      w.run(2000);
      CHECK(w.events.size() == 1);
      CHECK(w.catches(2, 20, offset(2, 0)));
    }
  }
}

TEST_CASE("a change is accepted only when asked, after so many samples or seconds") {
  for (const Settings& settings :
       {Settings{.false_alarm_rate = 1e-6F, .accept_after = 100'000},
        Settings{.sample_period = 0.5F, .false_alarm_rate = 1e-6F, .accept_after_seconds = 50'000}}) {
    Watched w(7, settings);
    w.settle();
    w.run(120'000, offset(2, 30));
    REQUIRE(w.pages() == 1);
    CHECK(w.events[1].ending == Ending::new_normal);
    CHECK(w.events[1].length == 100'000);
  }
}

TEST_CASE("sensor faults have symptoms of their own, and blame no other channel") {
  const auto last_cause = [](const Damage& damage) {
    Watched w(8, rare);
    w.settle();
    w.run(500, damage);
    for (const Event& event : w.events) CHECK(event.causes()[0].channel == 3);
    return w.monitor.event().causes()[0];
  };
  CHECK(last_cause([](Sample& x, int) { x[3] = not_a_number; }).symptom == Symptom::missing);
  CHECK(last_cause([](Sample& x, int) { x[3] = 0.1F; }).symptom == Symptom::stuck);
  const Cause railed = last_cause([](Sample& x, int) { x[3] = -127; });
  CHECK((railed.symptom == Symptom::rail && railed.direction == -1 && railed.observed() == -127));
}

TEST_CASE("gaps that a channel has always had are no fault, and a far longer one is") {
  Watched w(9, rare);
  w.run(30'000, [](Sample& x, int i) { x[3] = i % 60 == 0 ? x[3] : not_a_number; });
  CHECK(w.pages() == 0);
  w.run(400, [](Sample& x, int) { x[3] = not_a_number; });
  CHECK(w.pages() == 1);
}

TEST_CASE("a channel that grows quiet becomes as sensitive as its noise allows, and may grow loud again") {
  for (const float factor : {0.1F, 0.001F}) {
    const Damage quiet = [factor](Sample& x, int) { x[2] *= factor; };
    Watched w(10, rare);
    w.settle();
    w.run(6000, quiet);
    CHECK(w.pages() == 0);
    CHECK(w.catches(2, 20 * factor, quiet));
    w.run(500, quiet);
    w.events.clear();
    w.run(5000);
    CHECK(w.events.empty());
  }
}

TEST_CASE("with no model, a change that keeps coming and going is routine, unless it is larger or stays") {
  for (const auto& [size, length] : {std::pair{3e4F, 200}, {1e4F, 2000}}) {
    Watched w(11, rare);
    w.settle();
    w.run(20'000, [](Sample& x, int i) { x[2] += i % 2000 < 200 ? 1e4F : 0; });
    CHECK(w.pages() == 3);
    CHECK(w.of(EventKind::routine).size() == 1);
    w.run(length, offset(2, size));
    CHECK(w.pages() == 4);
    CHECK(w.in_alarm());
  }
}

TEST_CASE("a shift that has only just shown is not called over at once") {
  Watched w(6, rare);
  w.settle();
  while (!w.in_alarm() && w.monitor.rows() < 31'000) w.run(1, offset(2, 2.5F));
  REQUIRE(w.in_alarm());
  REQUIRE(w.events.back().causes()[0].symptom == Symptom::shift);
  w.run(64);
  CHECK(w.in_alarm());
  w.run(300);
  CHECK_FALSE(w.in_alarm());
  CHECK(w.pages() == 1);
}
