#pragma once

#include <filesystem>
#include <string_view>

#include "gateway/options.hpp"

namespace tailwatch::gateway {

/// The options of a TOML file's `text`, under those of the command line. Paths in it start from the file's
/// folder. Throws UsageError, naming the line.
Options parse_config(std::string_view text, const std::filesystem::path& file, Options command_line);
Options read_config(const std::filesystem::path& file, const Options& command_line);

}  // namespace tailwatch::gateway
