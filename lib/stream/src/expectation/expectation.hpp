#pragma once

#include "expectation/baselines.hpp"
#include "expectation/relations.hpp"
#include "front_end/front_end.hpp"

namespace tailwatch {

/// What each channel should read: by its own past, and by the other channels.
struct Expectation {
  Expectation(Memory& memory, const FrontEnd& front_end)
      : baselines(memory), relations(memory, baselines.levels(), front_end) {}

  /// Works out the levels and residuals. A residual under its gate is ordinary.
  template <class Unit>
  void compare(Unit unit, const FrontEnd& front_end, const float* residual_gates) {
    baselines.standardise(unit, front_end.values());
    if (!relations.kept()) return;
    relations.subtract_predictions(unit, baselines.levels());
    if (front_end.near_gap()) relations.bridge_gaps(front_end, residual_gates, baselines);
  }

  Baselines baselines;
  Relations relations;
};

}  // namespace tailwatch
