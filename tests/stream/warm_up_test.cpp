// Channels that are new, late, flat, or begin with an error code.

#include <doctest/doctest.h>

#include "streams.hpp"

using namespace tailwatch;
using testing::Watched;

namespace {

constexpr Settings seldom{.false_alarm_rate = 4e-6F};
void no_damage(std::vector<float>& /*sample*/, int /*row*/) {}

}  // namespace

TEST_CASE("a gross value alarms after 50 samples, and is not learnt") {
  for (const int row : {55, 100, 250}) {
    Watched w(1, seldom);
    w.run(row);
    CHECK(w.catches(2, 40, no_damage));
    w.run(3000);
    CHECK_FALSE(w.in_alarm());
    CHECK(w.catches(2, 20, no_damage));
  }
}

TEST_CASE("an error code, or no value, in any early stretch of rows leaves every channel sensitive") {
  for (const float code : {65535.F, -127.F, 9.9e37F, 4294967295.F, 0.F, not_a_number}) {
    for (const auto& [first, length] : {std::pair{0, 1},
                                        {0, 2},
                                        {0, 30},
                                        {0, 2000},
                                        {2, 20},
                                        {5, 3},
                                        {10, 15},
                                        {10, 100},
                                        {40, 5},
                                        {100, 30}}) {
      CAPTURE(code);
      const std::string rows = std::to_string(length) + " from " + std::to_string(first);
      CAPTURE(rows);
      Watched w(2, seldom);
      w.run(6000, [&, first = first, length = length](std::vector<float>& x, int i) {
        x[2] = i >= first && i < first + length ? code : x[2] + 20;
      });
      const auto usual = [](std::vector<float>& x, int) { x[2] += 20; };
      CHECK(w.pages() <= 1);
      CHECK_FALSE(w.in_alarm());
      CHECK(w.catches(2, 25, usual));
      w.run(200, usual);
      CHECK(w.catches(3, 20, usual));
    }
  }
}

TEST_CASE("a flat channel that comes alive gives a notice and no page") {
  Watched w(3, seldom);
  w.run(2000, [](std::vector<float>& x, int) { x[3] = 20; });
  w.events.clear();
  w.run(5000, [](std::vector<float>& x, int) { x[3] += 20; });
  REQUIRE(w.events.size() == 1);
  CHECK(w.events[0].kind == EventKind::alive);
  CHECK(w.events[0].causes()[0].channel == 3);
}

TEST_CASE("a last digit of a flat channel pages nobody, nor does a flicker of a count; a real change does") {
  struct Change {
    float rest, value;
    int length;
    std::size_t pages;
  };
  for (const Change change : {Change{7, 6.9F, 1, 0}, Change{7, 6.9F, 3000, 0}, Change{0.3F, 0.4F, 3000, 0},
                              Change{21, 21.0625F, 3000, 0}, Change{12, 13, 3000, 0}, Change{0, 1, 2, 0},
                              Change{0, 1, 300, 1}, Change{3.3F, 0, 300, 1}, Change{0, 500, 1, 1}}) {
    CAPTURE(change.rest);
    CAPTURE(change.length);
    Watched w(4, {.false_alarm_rate = 1e-6F});
    const auto at = [](float value) { return [value](std::vector<float>& x, int) { x[3] = value; }; };
    w.run(5000, at(change.rest));
    w.run(change.length, at(change.value));
    CHECK(w.in_alarm() == (change.pages != 0 && change.length > 1));
    w.run(1000, at(change.rest));
    CHECK(w.pages() == change.pages);
    CHECK_FALSE(w.in_alarm());
  }
}
