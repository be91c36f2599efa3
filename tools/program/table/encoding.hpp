#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tailwatch::table {

/// The lines with each one that is not UTF-8 converted from Windows-1252, which spreadsheets write and which
/// includes the letters of Latin-1. Nothing if all are UTF-8 already.
std::optional<std::string> to_utf8(std::string_view lines);

}  // namespace tailwatch::table
