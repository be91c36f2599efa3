#pragma once

#include "expectation/baselines.hpp"
#include "expectation/relations.hpp"
#include "expectation/roles.hpp"
#include "front_end/front_end.hpp"

namespace tailwatch {

/// What each channel should read: by its own past, and by the other channels.
struct Expectation {
  explicit Expectation(Memory& memory)
      : roles(memory), baselines(memory), relations(memory, baselines.levels(), roles) {}

  /// Works out the levels and residuals. A residual under its gate is ordinary.
  template <class Unit>
  void compare(Unit unit, const FrontEnd& front_end, const float* residual_gates) {
    baselines.standardise(unit, front_end.values());
    if (front_end.gaps_changed() || roles.stale()) [[unlikely]]
      update_roles(front_end, residual_gates);
    if (relations.kept()) relations.subtract_predictions(unit, baselines.levels());
  }

  Roles roles;
  Baselines baselines;
  Relations relations;

 private:
  [[gnu::noinline]] void update_roles(const FrontEnd& front_end, const float* residual_gates) {
    roles.update(front_end);
    if (relations.kept()) relations.find_usable(residual_gates);
  }
};

}  // namespace tailwatch
