#pragma once

#include "tailwatch/sections.hpp"
#include "tailwatch/status.hpp"

namespace tailwatch {

/// Whether sections from outside are safe to run on. With `whole_state` they must be exactly those of the
/// shape; otherwise they are a model's, which may lack some, and in which others are passed over.
Status check_sections(Table sections, const Shape& shape, bool whole_state);

/// The shape's section of this id; its size is 0 if there is none.
SectionHeader expected_header(Section id, const Shape& shape);

}  // namespace tailwatch
