#pragma once

#include <span>
#include <vector>

#include "tailwatch/fit/normal.hpp"

namespace tailwatch::fit {

/// Finds the values that a sensor gives in place of a reading, such as 65535 or 9.9e37: a few exact values,
/// in a small part of the rows, far from all the others. Even one would set a channel's scale or its tail.
std::vector<ErrorCode> find_error_codes(const Rows& rows, std::span<const float> origins);

/// `rows` with those values missing.
Rows without(const Rows& rows, std::span<const ErrorCode> codes);

}  // namespace tailwatch::fit
