#include "tailwatch/wire/host_monitor.hpp"

#include <algorithm>

#include "fields.hpp"

namespace tailwatch::wire {
namespace {

void require_ok(Status status, const std::string& name) {
  if (status != Status::ok) throw DataError(name + " " + describe(status));
}

std::size_t memory_for_shape(const Shape& shape, const std::string& name) {
  if (!within(shape.features, FeatureSet::all)) require_ok(Status::newer_version, name);
  require_ok(is_valid(shape) ? Status::ok : Status::invalid, name);
  return memory_needed(shape);
}

std::size_t inputs_of(const Model& model) { return model[Part::origins].size() / sizeof(float); }

std::size_t memory_for_model(const Model& model, const std::string& name) {
  if (model.shape.channels != 0) memory_for_shape(model.shape, name);
  require_ok(inputs_of(model) != 0 && inputs_of(model) <= UINT16_MAX ? Status::ok : Status::invalid, name);
  Pipeline pipeline({}, static_cast<std::uint16_t>(inputs_of(model)));
  pipeline.enable_all();
  return pipeline.memory_for(model);
}

}  // namespace

HostMonitor::HostMonitor(std::size_t size, std::size_t channels)
    : HostMemory{Bytes(size)}, Pipeline(memory, static_cast<std::uint16_t>(channels)) {}

HostMonitor::HostMonitor(const Shape& shape, const Settings& settings)
    : HostMonitor(memory_for_shape(shape, "the monitor"), shape.channels) {
  configure(settings);
  require_ok(start(shape), "the monitor");
}

HostMonitor::HostMonitor(const Model& model, const Settings& settings, const std::string& name)
    : HostMonitor(memory_for_model(model, name), inputs_of(model)) {
  enable_all();
  configure(settings);
  require_ok(load(model), name);
}

HostMonitor::HostMonitor(const StateFile& state, const std::string& name)
    : HostMonitor(memory_for_shape(state.shape, name), state.shape.channels) {
  require_ok(start(state.shape), name);
  restore(state, name);
}

void HostMonitor::restore(const StateFile& state, const std::string& name, std::uint8_t format) {
  require_ok(state.sections.empty() ? Status::invalid : Monitor::restore(state.sections, state.shape, format),
             name);
}

StateFile HostMonitor::save() { return {model_id(), shape(), {state().begin(), state().end()}, {}, {}, {}}; }

Bytes HostMonitor::make_start() {
  Bytes start(state().size());
  start.resize(Monitor::make_start(start).size());
  return start;
}

Bytes migrate_start(const Model& model, const std::string& name) {
  return HostMonitor(model, {}, name).make_start();
}

ClockState::Spacing migrate_spacing(std::vector<std::int64_t> intervals) {
  // The period was their median. A negative one stood for an interval that had not ended.
  std::erase_if(intervals, [](std::int64_t interval) { return interval <= 0; });
  if (intervals.empty()) return {};
  std::ranges::sort(intervals);
  const double period = static_cast<double>(intervals[intervals.size() / 2]) / 1e9;
  return {period, period, period, static_cast<std::uint32_t>(intervals.size())};
}

Bytes migrate_state(const StateFile& state, std::uint8_t format, const std::string& name) {
  memory_for_shape(state.shape, name);
  HostMonitor monitor(state.shape);
  require_ok(monitor.Monitor::load_exported({state.model_id, state.shape}, Resolver::everything), name);
  monitor.restore(state, name, format);
  return monitor.save().sections;
}

}  // namespace tailwatch::wire
