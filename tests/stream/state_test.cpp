#include <doctest/doctest.h>

#include <algorithm>

#include "streams.hpp"

using namespace tailwatch;
using testing::Watched;

namespace {

using Bytes = std::vector<std::byte>;

Bytes copy_of(Monitor& monitor) { return {monitor.state().begin(), monitor.state().end()}; }

/// Where a section's header lies in the state.
std::ptrdiff_t header_at(Monitor& monitor, Section id) {
  return testing::section(monitor, id).data() - sizeof(SectionHeader) - monitor.state().data();
}

bool catches_a_spike(Watched& w) {
  w.events.clear();
  w.run(1, [](std::vector<float>& x, int) { x[2] = 20; });
  return w.of(EventKind::open).size() == 1;
}

}  // namespace

TEST_CASE("the memory that a shape needs changes only on purpose") {
  CHECK(memory_needed(Shape::minimal(3)) == 2384);
  CHECK(memory_needed(Shape{8}) == 30808);
  CHECK(state_size(Shape{8}) == 28448);
}

TEST_CASE("a state restored at any row goes on as if it had never stopped") {
  const std::vector<float> samples = testing::eventful_samples(2, 7000);
  StaticMonitor<4> whole;
  Bytes saved;
  for (std::size_t row = 0; row < 7000; ++row) {
    StaticMonitor<4> resumed;
    if (row > 0) {
      std::ranges::copy(saved, resumed.state().begin());
      REQUIRE(resumed.resume() == Status::ok);
    }
    const Score expected = whole.score(testing::sample_at(samples, row));
    const Score score = resumed.score(testing::sample_at(samples, row));
    REQUIRE((score.event == expected.event && score.radius == expected.radius));
    saved = copy_of(resumed);
  }
  CHECK(std::ranges::equal(saved, whole.state()));
}

TEST_CASE("a state of zeros is refused, and the monitor begins afresh") {
  Watched w(3);
  w.run(1000);
  std::ranges::fill(w.monitor.state(), std::byte{0});
  CHECK(w.monitor.resume() == Status::invalid);
  CHECK(w.monitor.phase() == Phase::warming_up);
  w.run(300);
  CHECK(w.monitor.phase() == Phase::normal);
}

TEST_CASE("any one section that a saved state lacks starts cold, and the monitor is soon as good") {
  Watched learnt(4);
  learnt.run(5000);
  for (std::size_t i = 0; i < section_count; ++i) {
    const SectionHeader header = section_header(i, learnt.monitor.shape());
    // A state that lacks the relations also lacks the margins of their residuals, as in the next test.
    if (header.size == 0 || header.id == Section::relations) continue;
    CAPTURE(static_cast<int>(header.id));
    Bytes saved = copy_of(learnt.monitor);
    const auto first = saved.begin() + header_at(learnt.monitor, header.id);
    saved.erase(first, first + sizeof header + header.size);

    Watched w(5);
    REQUIRE(w.monitor.restore(saved, learnt.monitor.shape()) == Status::ok);
    w.run(4000);
    CHECK(catches_a_spike(w));
  }
}

TEST_CASE("a monitor with more features takes up a state with fewer, and needs no warm-up") {
  constexpr Shape fewer{4, with(FeatureSet::levels, FeatureId::step)};
  StaticMonitor<4, fewer> earlier;
  Watched w(6);
  for (int i = 0; i < 5000; ++i) earlier.push(w.plant.next());
  REQUIRE(w.monitor.restore(earlier.state(), fewer) == Status::ok);
  CHECK(w.monitor.rows() == 5000);
  w.run(2000);
  CHECK(w.events.empty());
  CHECK(catches_a_spike(w));
}

TEST_CASE("an unknown section is skipped, and a later version of a known one is refused as newer") {
  Watched w(7);
  w.run(1000);
  Bytes saved = copy_of(w.monitor);
  const SectionHeader unknown{Section{200}, 1, 4};
  const auto header = std::as_bytes(std::span(&unknown, 1));
  saved.insert(saved.end(), header.begin(), header.end());
  saved.resize(saved.size() + unknown.size);
  StaticMonitor<4> restored;
  restored.configure(w.monitor.settings());
  REQUIRE(restored.restore(saved, w.monitor.shape()) == Status::ok);
  CHECK(std::ranges::equal(restored.state(), w.monitor.state()));

  ++reinterpret_cast<SectionHeader*>(saved.data() + header_at(w.monitor, Section::baselines))->version;
  CHECK(restored.restore(saved, w.monitor.shape()) == Status::newer_version);
  CHECK(restored.phase() == Phase::warming_up);
}
