#include <doctest/doctest.h>

#include <algorithm>
#include <functional>

#include "streams.hpp"

using namespace tailwatch;
using testing::Watched;
using Sample = std::vector<float>;

TEST_CASE("with no model a monitor warms up, says when it is ready, and is quiet but for a gross value") {
  Watched w(1);
  w.run(Monitor::warm_up_samples - 1, [](Sample& x, int i) { x[2] += i == 200 ? 6.F : 0.F; });
  CHECK(w.monitor.phase() == Phase::warming_up);
  CHECK(w.events.empty());
  w.run(1);
  CHECK(w.of(EventKind::ready).size() == 1);
  CHECK(w.monitor.phase() == Phase::normal);
}

TEST_CASE("a spike is one episode that names its channel, direction and values") {
  Watched w(2);
  w.settle();
  w.run(1, [](Sample& x, int) { x[3] = -15; });
  CHECK(w.monitor.last_sample()[3] + w.monitor.origins()[3] == doctest::Approx(-15));
  CHECK(w.monitor.recent_sample(15).size() == 4);
  CHECK(w.monitor.recent_sample(16).empty());
  w.run(100);
  REQUIRE(w.events.size() == 2);
  const Event& open = w.events[0];
  CHECK(open.row == 30'001);
  CHECK(open.rarity > 5);
  REQUIRE(open.causes().size() == 1);
  CHECK(open.causes()[0].channel == 3);
  CHECK(open.causes()[0].direction == -1);
  CHECK(open.causes()[0].observed() == doctest::Approx(-15));
  CHECK(std::abs(open.causes()[0].expected()) < 1);
  CHECK(w.events[1].episode == open.episode);
  CHECK(w.events[1].ending == Ending::recovered);
  CHECK(w.events[1].length <= 8);
}

TEST_CASE("faults that leave every level ordinary are caught, and named for what they are") {
  struct Fault {
    Symptom symptom;
    std::uint16_t channel;
    std::function<void(Watched&, Sample&)> damage;
  };
  const std::vector<Fault> faults{
      {Symptom::relation, 0, [](Watched&, Sample& x) { x = {1.2F, -1.2F, x[2], x[3]}; }},
      {Symptom::shift, 2, [](Watched&, Sample& x) { x[2] = 0.5F * x[2] + 2.2F; }},
      {Symptom::noise, 2,
       [](Watched& w, Sample& x) { x[2] = (w.monitor.rows() % 2 == 0 ? 2.2F : -2.2F) + 0.1F * x[2]; }},
      {Symptom::stuck, 3, [](Watched&, Sample& x) { x[3] = 0.25F; }}};
  for (const Fault& fault : faults) {
    CAPTURE(static_cast<int>(fault.symptom));
    Watched w(3, {});
    w.settle();
    w.run(70, [&](Sample& x, int) { fault.damage(w, x); });
    REQUIRE_FALSE(w.of(EventKind::open).empty());
    const Cause cause = w.of(EventKind::open)[0].causes()[0];
    CHECK(cause.symptom == fault.symptom);
    CHECK((cause.channel == fault.channel || (fault.symptom == Symptom::relation && cause.channel == 1)));
  }
}

TEST_CASE("a latched episode stays open until it is acknowledged") {
  for (const float lasting : {0.F, 30.F}) {
    Watched w(6, {.false_alarm_rate = 1e-6F, .latch = true});
    w.settle();
    const auto damage = [lasting](Sample& x, int) { x[2] += lasting; };
    w.run(1, [](Sample& x, int) { x[2] += 30; });
    w.run(2000, damage);
    CHECK(w.monitor.phase() == Phase::alarm);
    w.monitor.acknowledge();
    w.run(500, damage);
    REQUIRE(w.events.size() == 2);
    CHECK(w.events[1].ending == Ending::acknowledged);
  }
}

TEST_CASE("an on-delay ignores a spike, and an off-delay joins two") {
  const auto spikes = [](Sample& x, int i) { x[3] += i % 50 == 0 ? 20.F : 0.F; };
  Watched delayed(7, {.false_alarm_rate = 1e-5F, .on_delay = 4});
  delayed.settle();
  delayed.run(100, spikes);
  CHECK(delayed.events.empty());
  delayed.run(10, [](Sample& x, int) { x[3] += 20; });
  REQUIRE(delayed.events.size() == 1);
  CHECK(delayed.events[0].row == 30'105);

  Watched held(7, {.false_alarm_rate = 1e-5F, .off_delay = 60});
  held.settle();
  held.run(100, spikes);
  held.run(200);
  CHECK(held.of(EventKind::open).size() == 1);
  CHECK(held.of(EventKind::close).size() == 1);
}

TEST_CASE("with a model, a recurring fault is still caught the fortieth time") {
  Watched w(8, {});
  w.settle();
  w.take_as_model();
  for (int time = 0; time < 40; ++time) {
    w.run(2000);
    w.events.clear();
    w.run(20, [](Sample& x, int) { x[0] += 1.5F; });
    CHECK_FALSE(w.of(EventKind::open).empty());
  }
}

TEST_CASE("a drift that is too slow for single samples, with no routine yet, is announced") {
  Watched w(9, {.sample_period = 0.01F, .false_alarm_rate = 1e-6F});
  w.settle();
  w.run(200'000, [](Sample& x, int i) { x[2] += 1e-4F * static_cast<float>(i); });
  CHECK(w.of(EventKind::open).size() <= 1);
  const std::vector<Event> notices = w.of(EventKind::drift);
  REQUIRE_FALSE(notices.empty());
  CHECK(notices.size() <= 3);
  CHECK(notices[0].causes()[0].channel == 2);
  CHECK(notices[0].causes()[0].direction == 1);
}
