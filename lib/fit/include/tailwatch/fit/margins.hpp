#pragma once

#include "tailwatch/fit/rows.hpp"
#include "tailwatch/margins.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::fit {

/// The table that `FrozenMargins::open` takes: `12 + 8 * knots` bytes for each tail. `knots` is a multiple of
/// four from 8 to 128.
wire::Bytes fit_margins(const Rows& rows, Sides sides, std::size_t knots = 32);

}  // namespace tailwatch::fit
