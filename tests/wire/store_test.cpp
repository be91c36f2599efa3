#include "tailwatch/wire/store.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>

#include "samples.hpp"
#include "support/stored_files.hpp"
#include "tailwatch/wire/open_model.hpp"

using namespace tailwatch;
using namespace tailwatch::wire;

namespace {

constexpr Shape small_shape = Shape::minimal(2);
using SmallMonitor = StaticMonitor<2, small_shape>;

/// NOR flash that holds its user to a real part's rules, and can lose power after any byte.
struct FakeFlash final : Storage {
  explicit FakeFlash(std::uint32_t erase_size = 256, std::uint32_t write_size = 4,
                     const Shape& shape = small_shape)
      : Storage({slot_size_needed(shape, erase_size), erase_size, write_size}),
        cells(2 * geometry.slot_size, std::byte{0xFF}),
        programmed(cells.size()) {}

  bool read(std::uint32_t address, std::span<std::byte> bytes) override {
    broke_rules |= busy_polls > 0 || address + bytes.size() > cells.size();
    std::copy_n(&cells.at(address), bytes.size(), bytes.begin());
    return true;
  }
  bool erase(std::uint32_t address) override {
    broke_rules |= busy_polls > 0 || address % geometry.erase_size != 0;
    first_block_erases += address == 0 ? 1 : 0;
    for (std::size_t i = address; i < address + geometry.erase_size && powered(); ++i) {
      cells.at(i) = std::byte{0xFF};
      programmed[i] = 0;
    }
    busy_polls = slowness;
    return power > 0;
  }
  bool write(std::uint32_t address, std::span<const std::byte> bytes) override {
    broke_rules |=
        busy_polls > 0 || address % geometry.write_size != 0 || bytes.size() % geometry.write_size != 0;
    for (std::size_t i = 0; i < bytes.size() && powered(); ++i) {
      broke_rules |= programmed.at(address + i)++ != 0;
      if (address + i != worn_cell) cells[address + i] &= bytes[i];
    }
    busy_polls = slowness;
    return power > 0;
  }
  bool busy() override {
    if (busy_polls > 0) --busy_polls;
    return busy_polls > 0;
  }
  bool powered() { return --power >= 0; }

  Bytes cells;
  std::vector<int> programmed;
  std::int64_t power = INT64_MAX;  ///< Bytes left to change before the cut.
  std::size_t worn_cell = SIZE_MAX;
  int slowness = 0;
  int busy_polls = 0;
  int first_block_erases = 0;
  bool broke_rules = false;
};

void feed(Monitor& monitor, int count) {
  std::mt19937 random(static_cast<unsigned>(monitor.rows()));
  std::normal_distribution<float> noise;
  std::vector<float> sample(monitor.shape().channels);
  for (int i = 0; i < count; ++i) {
    for (float& value : sample) value = noise(random);
    monitor.push(sample);
  }
}

/// Saves after every 100 rows.
void run_and_save(FakeFlash& flash, int saves) {
  SmallMonitor monitor;
  Store store(monitor, flash);
  static_cast<void>(store.restore());
  for (int i = 0; i < saves; ++i) {
    feed(monitor, 100);
    static_cast<void>(store.save());
  }
}

void flash_desktop_state(FakeFlash& flash, int rows) {
  SmallMonitor monitor;
  feed(monitor, rows);
  const Bytes memory(monitor.state().begin(), monitor.state().end());
  const Bytes file = encode(StateFile{0, small_shape, memory, {"a", "b"}, "s", {5, 6, {7}}});
  REQUIRE(file.size() <= flash.geometry.slot_size);
  std::ranges::copy(file, flash.cells.begin());
}

std::pair<Status, std::uint64_t> restart(FakeFlash& flash) {
  SmallMonitor monitor;
  const Status status = Store(monitor, flash).restore();
  return {status, monitor.rows()};
}

}  // namespace

TEST_CASE("a saved state comes back bit for bit, on the erase and write sizes of real parts") {
  for (const auto& [erase, write] :
       {std::pair{4096U, 1U}, {128U, 4U}, {2048U, 8U}, {131072U, 32U}, {4096U, 256U}, {512U, 512U}}) {
    FakeFlash flash(erase, write);
    flash.slowness = 3;
    SmallMonitor monitor;
    Store store(monitor, flash);
    CHECK(store.restore() == Status::no_state);
    for (int save = 0; save < 3; ++save) {
      feed(monitor, 300);
      REQUIRE(store.save() == Status::ok);
      SmallMonitor restarted;
      CHECK(Store(restarted, flash).restore() == Status::ok);
      CHECK(std::ranges::equal(restarted.state(), monitor.state()));
    }
    CHECK_FALSE(flash.broke_rules);
    const StateFile file = decode_state(std::span(flash.cells).first(flash.geometry.slot_size), "slot");
    CHECK(std::ranges::equal(file.sections, monitor.state()));
    CHECK(test::error_of([&] { decode_state(flash.cells, "both"); }) ==
          "both is damaged: there are bytes after its end");
  }
}

TEST_CASE(
    "with power cut at every byte of a save, the newest whole state is resumed, and a loss is reported") {
  std::vector<FakeFlash> starts(6);
  std::mt19937 random(1);
  starts[4].cells = test::random_bytes(starts[4].cells.size(), random);
  flash_desktop_state(starts[5], 0);
  const std::array earlier_saves{0, 1, 2, 3, 1, 1};
  for (std::size_t start = 0; start < starts.size(); ++start) {
    FakeFlash& before = starts[start];
    run_and_save(before, earlier_saves[start]);
    const auto old_rows = 100 * static_cast<std::uint64_t>(earlier_saves[start]);
    const auto written = static_cast<std::int64_t>(saved_size(small_shape));
    const std::int64_t erased = (written + 255) / 256 * 256;
    const std::int64_t whole = erased + written;
    for (std::int64_t cut = 0; cut <= whole; ++cut) {
      CAPTURE(start);
      CAPTURE(cut);
      FakeFlash flash = before;
      flash.power = cut;
      run_and_save(flash, 1);
      const auto [status, rows] = restart(flash);
      // The last bytes may need no programming, if they happen to be 0xFF.
      if (cut == whole || (cut > whole - 4 && rows != old_rows)) {
        REQUIRE(status == Status::ok);
        REQUIRE(rows == old_rows + 100);
        continue;
      }
      REQUIRE(rows == old_rows);
      // Erasing a slot that never held a state leaves no trace of the save.
      const bool left_a_trace = cut > (start == 1 || start == 4 ? erased : 0);
      REQUIRE(
          (old_rows == 0 ? !usable(status) : status == (left_a_trace ? Status::older_state : Status::ok)));

      if (cut % 64 == 0) {
        flash.power = INT64_MAX;
        run_and_save(flash, 1);
        REQUIRE(restart(flash) == std::pair{Status::ok, old_rows + 100});
        REQUIRE_FALSE(flash.broke_rules);
      }
    }
  }
}

TEST_CASE("an erase that stopped with some bits of its block raised is reported") {
  FakeFlash before;
  run_and_save(before, 2);
  std::mt19937 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    FakeFlash flash = before;
    for (std::byte& cell : std::span(flash.cells).first(flash.geometry.erase_size)) {
      const auto bits = random();
      cell |= static_cast<std::byte>(bits & bits >> 8);
    }
    REQUIRE(restart(flash) == std::pair{Status::older_state, std::uint64_t{200}});
  }
}

TEST_CASE("with any one bit flipped, the newest whole state is resumed, and a loss is reported") {
  for (const int saves : {1, 2, 3}) {
    FakeFlash flash;
    run_and_save(flash, saves);
    const std::size_t newest = saves == 2 ? flash.geometry.slot_size : 0;
    const auto rows = 100 * static_cast<std::uint64_t>(saves);
    for (std::size_t bit = 0; bit < 8 * flash.cells.size(); ++bit) {
      const bool in_newest = bit / 8 >= newest && bit / 8 < newest + saved_size(small_shape);
      flash.cells[bit / 8] ^= std::byte{1} << bit % 8;
      const Status loss = saves == 1 ? Status::damaged : Status::older_state;
      REQUIRE(restart(flash) == (in_newest ? std::pair{loss, rows - 100} : std::pair{Status::ok, rows}));
      flash.cells[bit / 8] ^= std::byte{1} << bit % 8;
    }
  }
}

TEST_CASE("a save that a worn cell spoils is reported, and never costs the last whole state") {
  FakeFlash flash;
  SmallMonitor monitor;
  Store store(monitor, flash);
  feed(monitor, 100);
  REQUIRE(store.save() == Status::ok);
  flash.worn_cell = flash.geometry.slot_size + 1;
  for (int i = 0; i < 3; ++i) {
    feed(monitor, 100);
    CHECK(store.save() == Status::storage_failed);
  }
  CHECK_FALSE(monitor.learning_held());
  CHECK(restart(flash) == std::pair{Status::older_state, std::uint64_t{100}});
}

TEST_CASE("scoring goes on between the steps of a save, and the saved state is usable") {
  for (int spike_at = 0; spike_at < 200; spike_at += 7) {
    FakeFlash flash(1024, 8, Shape{4});
    StaticMonitor<4> monitor;
    Store store(monitor, flash);
    feed(monitor, 1000 + spike_at);
    store.request_save();
    bool alarmed = false;
    int steps = 0;
    for (; store.saving(); ++steps) {
      REQUIRE(store.poll(0) == Status::ok);
      feed(monitor, 1);
      if (steps == spike_at) alarmed = monitor.push(std::array{1e4F, 1e4F, 0.F, 0.F}).alarm();
    }
    CHECK(alarmed == (spike_at < steps));
    StaticMonitor<4> restarted;
    REQUIRE(Store(restarted, flash).restore() == Status::ok);
    feed(restarted, 300);
    CHECK(restarted.phase() == Phase::normal);
  }
}

TEST_CASE("a state that is replaced during a save is saved afresh, not mixed with the old one") {
  FakeFlash flash;
  SmallMonitor monitor;
  Store store(monitor, flash);
  feed(monitor, 500);
  store.request_save();
  while (!monitor.learning_held()) REQUIRE(store.poll(0) == Status::ok);
  for (int i = 0; i < 5; ++i) REQUIRE(store.poll(0) == Status::ok);
  monitor.relearn();
  while (store.saving()) REQUIRE(store.poll(0) == Status::ok);
  SmallMonitor restarted;
  CHECK(Store(restarted, flash).restore() == Status::ok);
  CHECK(std::ranges::equal(restarted.state(), monitor.state()));
}

TEST_CASE("ten years of polling stay within the flash's endurance, and warm-up is saved early") {
  FakeFlash flash;
  SmallMonitor monitor;
  Store store(monitor, flash);
  constexpr std::uint32_t year = 31'557'600;
  for (std::uint32_t now = 0; now < year; now += 60) {
    monitor.push(std::array{1.F, 2.F});
    do {
      static_cast<void>(store.poll(now));
    } while (store.saving());
    if (now == 120) CHECK(restart(flash).first == Status::ok);
  }
  CHECK(flash.first_block_erases <= 1005);
  CHECK(flash.first_block_erases > 950);
}

TEST_CASE("a device that is never on for a whole interval still saves, and wears its flash no faster") {
  FakeFlash flash;
  run_and_save(flash, 1);
  std::mt19937 random(3);
  std::normal_distribution<float> noise;
  constexpr int hours = 2000;
  for (int boot = 0; boot < hours; ++boot) {
    SmallMonitor monitor;
    Store store(monitor, flash);
    REQUIRE(store.restore() == Status::ok);
    for (std::uint32_t now = 0; now <= 3600; now += 60) {
      monitor.push(std::array{noise(random), noise(random)});
      do {
        REQUIRE(store.poll(now) == Status::ok);
      } while (store.saving());
    }
  }
  // 10,000 cycles in ten years are 228 in these hours.
  CHECK(flash.first_block_erases == doctest::Approx(228).epsilon(0.12));
}

TEST_CASE("a store refuses flash that is too small or ill described, and another monitor's state") {
  FakeFlash flash;
  run_and_save(flash, 2);
  StaticMonitor<8> large;
  CHECK(Store(large, flash).save() == Status::too_small);
  StaticMonitor<1, Shape::minimal(1)> other;
  CHECK(Store(other, flash).restore() == Status::mismatch);
  FakeFlash odd(768, 3);
  CHECK(Store(other, odd).save() == Status::invalid);
  CHECK(restart(flash) == std::pair{Status::ok, std::uint64_t{200}});
}

TEST_CASE("a desktop's state file, flashed into a slot, is resumed") {
  FakeFlash flash(4096);
  flash_desktop_state(flash, 77);
  CHECK(restart(flash) == std::pair{Status::ok, std::uint64_t{77}});
}

TEST_CASE("firmware takes up the model and the flash of format 1, though its slots have grown") {
  const Bytes file = test::format_1_file("minimal.twm");
  Model model;
  REQUIRE(open_model(file, model) == Status::ok);
  FakeFlash flash(64, 4, model.shape);
  const Bytes stored = test::format_1_file("flash.bin");
  REQUIRE(stored.size() < flash.cells.size());
  std::ranges::copy(stored, flash.cells.begin());

  for (const std::uint64_t rows : {2000, 2002, 2004}) {
    StaticMonitor<3, Shape::minimal(3)> monitor(model);
    Store store(monitor, flash);
    REQUIRE(store.restore() == Status::ok);
    CHECK(monitor.rows() == rows);
    CHECK(monitor.score(std::array{0., 0., 1e6}).rarity < 1);
    CHECK(monitor.score(std::array{2., 4., 1e6}).rarity == doctest::Approx(1.2).epsilon(0.4));
    REQUIRE(store.save() == Status::ok);
    CHECK(monitor.push(std::array{0., 0., 1e6 - 15}).alarm());
  }
  CHECK_FALSE(flash.broke_rules);
}
