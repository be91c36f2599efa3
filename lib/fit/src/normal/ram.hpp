#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tailwatch/wire/files.hpp"

namespace tailwatch::fit {

/// Shrinks a shape until a model of it, with the stages that `model` has, takes at most `ram` bytes on a
/// device. Returns what was left out, in words. Throws DataError if nothing fits.
std::vector<std::string> shrink_to_fit(Shape& shape, const wire::ModelFile& model, std::size_t ram);

}  // namespace tailwatch::fit
