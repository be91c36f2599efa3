#pragma once

// Format 1 stored a monitor's memory as one image. This is the only code that knows its layout; an image
// links it if it loads model files or restores state.

#include "tailwatch/model.hpp"
#include "tailwatch/sections.hpp"
#include "tailwatch/status.hpp"

namespace tailwatch {
class Core;
}

namespace tailwatch::format_1 {

/// Whether a model's start is safe to migrate. A state is checked afterwards, like any other.
bool valid(Table image, const Shape& shape);

enum class Kind { model, state };

/// Fills the sections of a core that has just begun from `model`, or from its shape alone. The core must then
/// be built again.
Status migrate(StateSource& image, Kind kind, Core& core, const Model& model);

}  // namespace tailwatch::format_1
