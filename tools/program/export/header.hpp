#pragma once

#include <string>
#include <string_view>

#include "tailwatch/wire/files.hpp"

namespace tailwatch::exporting {

/// Any text as a lower-case C identifier's worth of letters, digits and single underscores. May be empty.
std::string identifier_part(std::string_view text);

/// A header for C and C++ whose names start with `prefix`. Throws DataError, calling the model `name`, if a
/// device would refuse it.
std::string header(const wire::ModelFile& model, const std::string& prefix, const std::string& name);

}  // namespace tailwatch::exporting
