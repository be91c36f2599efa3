#pragma once

#include <string>

#include "tailwatch/pipeline.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::wire {

/// A base, so that it is made before the monitor that works in it.
struct HostMemory {
  Bytes memory;
};

/// A monitor, with any stages of its model, whose memory is on the heap. It throws DataError where a
/// `Monitor` returns a status.
class HostMonitor : private HostMemory, public Pipeline {
 public:
  /// Starts with no model.
  explicit HostMonitor(const Shape& shape, const Settings& settings = {});
  /// Starts from a model, whose tables must outlive it.
  HostMonitor(const Model& model, const Settings& settings, const std::string& name = "the model");
  /// Holds a saved state without its model: enough to read or merge it. `name` is what an error calls it.
  HostMonitor(const StateFile& state, const std::string& name);

  void restore(const StateFile& state, const std::string& name, std::uint8_t format = format_version);
  /// With no names and no clock.
  [[nodiscard]] StateFile save();
  /// See `Monitor::make_start`.
  [[nodiscard]] Bytes make_start();

 private:
  HostMonitor(std::size_t size, std::size_t channels);
};

}  // namespace tailwatch::wire
