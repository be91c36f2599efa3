// Whatever a state file or a flash slot holds, it is refused or harmless: reads stay inside the flash, the
// monitor goes on taking samples, and what it then saves can be restored.

#include <cstdlib>

#include "sealed.hpp"
#include "support/stored_files.hpp"
#include "tailwatch/wire/store.hpp"

using namespace tailwatch;
using namespace tailwatch::fuzz;

namespace {

constexpr Shape fuzzed_shape{2};

struct MemoryFlash final : wire::Storage {
  MemoryFlash() : Storage({wire::slot_size_needed(fuzzed_shape, 4096), 4096, 4}) {}

  std::span<std::byte> at(std::uint32_t address, std::size_t size) {
    if (address + size > cells.size()) std::abort();
    return std::span(cells).subspan(address, size);
  }
  bool read(std::uint32_t address, std::span<std::byte> bytes) override {
    std::ranges::copy(at(address, bytes.size()), bytes.begin());
    return true;
  }
  bool erase(std::uint32_t address) override {
    std::ranges::fill(at(address, geometry.erase_size), std::byte{0xFF});
    return true;
  }
  bool write(std::uint32_t address, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, at(address, bytes.size()).begin());
    return true;
  }

  wire::Bytes cells = wire::Bytes(2 * geometry.slot_size);
};

/// Whether the flash gave a state back.
bool run_state(std::span<const std::byte> file) {
  try {
    wire::decode_state(file, "state");
  } catch (const DataError& error) {
    if (!std::string_view(error.what()).starts_with("state ")) std::abort();
  }
  MemoryFlash flash;
  std::ranges::copy(file.first(std::min(file.size(), flash.cells.size())), flash.cells.begin());
  StaticMonitor<2> monitor;
  wire::Store store(monitor, flash);
  if (!usable(store.restore())) return false;
  for_each_sample(2, 100, [&](std::span<const float> sample) { monitor.push(sample); });
  const std::uint64_t rows = monitor.rows();
  if (store.save() != Status::ok || (store.restore() == Status::ok && monitor.rows() != rows)) std::abort();
  return true;
}

/// Resumes a real state with `changes` made to it, then uses it in every way that a host does.
void run_changed_state(const Shape& shape, std::span<const std::byte> changes) {
  wire::Bytes memory(memory_needed(shape));
  wire::Bytes pooled_memory(memory.size());
  Monitor monitor(memory);
  Monitor pooled(pooled_memory);
  if (monitor.start(shape) != Status::ok || pooled.start(shape) != Status::ok) std::abort();
  std::ranges::copy(patched(warm_state(shape), changes), memory.begin());
  if (monitor.resume() != Status::ok && changes.empty()) std::abort();
  for (int turn = 0; turn < 2; ++turn) {
    if (pooled.merge(monitor) != Status::ok) std::abort();
  }
  for_each_sample(shape.channels, 60, [&](std::span<const float> sample) {
    for (Monitor* each : {&monitor, &pooled}) {
      if (each->score(sample).event == EventKind::none) continue;
      for (const Cause& cause : each->event().causes()) {
        if (cause.channel >= shape.channels) std::abort();
      }
    }
  });
}

/// The same for a real state of format 1, which goes through the migration.
void run_changed_format_1(std::span<const std::byte> changes) {
  static const wire::Bytes file = test::format_1_file("in_alarm.tws");
  const auto body = std::span(file).subspan(wire::header_size, file.size() - wire::envelope_size);
  const wire::Bytes changed = sealed(patched({body.begin(), body.end()}, changes), wire::FileKind::state, 1);
  try {
    wire::decode_state(changed, "state");
  } catch (const DataError&) {
    if (changes.empty()) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto input = std::as_bytes(std::span(data, size));
  run_state(input);
  run_state(sealed(input, wire::FileKind::state));
  const wire::StateFile changed{0, fuzzed_shape, patched(warm_state(fuzzed_shape), input), {}, {}, {}};
  // libFuzzer tries the empty input first, which shows that the unchanged state gets through the checks.
  if (!run_state(wire::encode(changed)) && size == 0) std::abort();
  constexpr std::array shapes{fuzzed_shape, Shape::minimal(3), Shape{5, FeatureSet::rows, 8, 4, 2}};
  run_changed_state(shapes[size % shapes.size()], input);
  run_changed_format_1(input);
  return 0;
}
