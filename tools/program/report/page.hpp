#pragma once

#include <string>

#include "report/run.hpp"

namespace tailwatch::report {

/// One HTML document that needs nothing else.
std::string make_page(const Run& run, const table::Reader& reader, const std::string& model_path);

}  // namespace tailwatch::report
