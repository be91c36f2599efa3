#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tailwatch/wire/host_monitor.hpp"

namespace tailwatch::fit {

/// Pools the states of like machines, one at a time and without their raw data. Throws DataError.
class Fleet {
 public:
  /// `model` is the one that they ran with, or null. It must outlive the fleet.
  explicit Fleet(const wire::ModelFile* model) : model_(model) {}

  /// Refuses a state that is invalid or unlike the others, calling it `name`.
  void add(const wire::StateFile& state, const std::string& name);

  // Either of these ends the pooling, and needs a state to have been added.

  /// A state for a new machine to start from.
  wire::StateFile to_state() &&;
  /// A model of the pooled margins and calibration, with an MV-set of the extremes in the reservoirs.
  wire::ModelFile to_model() &&;

 private:
  void require_alike(const wire::StateFile& state, const std::string& name);
  void keep_angles(const Monitor& member, std::span<const std::uint16_t> order);

  const wire::ModelFile* model_;
  std::optional<wire::HostMonitor> pool_;
  std::uint32_t model_id_ = 0;
  std::vector<std::string> channels_;  ///< Empty while only devices' states, which have no names, were added.
  wire::Bytes waveform_;
  std::vector<float> angles_;  ///< One after another.
  std::size_t states_ = 0;
  std::uint64_t rows_ = 0;
};

}  // namespace tailwatch::fit
