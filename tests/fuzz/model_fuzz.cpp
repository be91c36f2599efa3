// Whatever a model file holds behind a valid checksum, it is refused or harmless: its tables lie inside it,
// a refusal leaves the running model as it was, and samples can be pushed afterwards.

#include <algorithm>
#include <cstdlib>

#include "sealed.hpp"
#include "tailwatch/pipeline.hpp"
#include "tailwatch/wire/footprint.hpp"
#include "tailwatch/wire/open_model.hpp"

using namespace tailwatch;
using namespace tailwatch::fuzz;

namespace {

/// Whether the model was loaded.
bool run_model(wire::ModelFile model) {
  // Random bytes are seldom a monitor's state, so the start part is taken as changes to a real one.
  if (is_valid(model.shape) && model.shape.channels <= 16 && model[Part::start].size() < 1000) {
    model[Part::start] = patched(warm_state(model.shape), model[Part::start]);
  }
  if (model.channels.size() > 512 || (model.shape.channels != 0 && !is_valid(model.shape))) return false;

  wire::Bytes memory(wire::footprint(model).memory);
  Pipeline pipeline(memory, static_cast<std::uint16_t>(model.channels.size()));
  pipeline.enable_all();
  if (pipeline.load(model.view()) != Status::ok) {
    if (std::ranges::count(memory, std::byte{}) != std::ssize(memory)) std::abort();
    return false;
  }
  for_each_sample(pipeline.channels(), 100, [&](std::span<const float> sample) {
    pipeline.score(sample);
    pipeline.label(sample);
    pipeline.predict(sample);
  });
  return true;
}

/// Shows that the way to the monitor is open, whatever its layout is.
bool plain_model_loads() {
  wire::ModelFile model;
  model.shape = Shape{2};
  model.channels = {"a", "b"};
  model[Part::origins].resize(2 * sizeof(float));
  return run_model(wire::decode_model(wire::encode(model), "model"));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0 && !plain_model_loads()) std::abort();
  const auto input = std::as_bytes(std::span(data, size));
  Model view;
  static_cast<void>(wire::open_model(input, view));

  const wire::Bytes file = sealed(input, wire::FileKind::model);
  if (wire::open_model(file, view) != Status::ok) return 0;
  for (const Table table : view.parts) {
    if (!table.empty() && (table.data() < file.data() || &table.back() > &file.back())) std::abort();
  }
  try {
    run_model(wire::decode_model(file, "model"));
  } catch (const DataError&) {
    return 0;
  }
  return 0;
}
