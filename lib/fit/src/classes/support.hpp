#pragma once

#include "tailwatch/fit/classes.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::fit {

/// The size of a Support's table.
std::size_t support_bytes(std::size_t channels, std::size_t components);

/// The table of a Support, of at most `budget` bytes. Classes share components if each cannot have its own,
/// and the table is empty if there is no room for that either. Rows that are close in time must be close in
/// `rows`.
wire::Bytes fit_support(const Rows& rows, const Classes& classes, std::size_t budget);

}  // namespace tailwatch::fit
