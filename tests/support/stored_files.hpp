#pragma once

#include <filesystem>
#include <fstream>

#include "tailwatch/wire/files.hpp"

namespace tailwatch::test {

/// The bytes of a file that format 1 stored; see tests/program/format_1.py.
inline wire::Bytes format_1_file(const char* name) {
  const auto path = std::filesystem::path(TAILWATCH_TEST_DIR) / "program/format-1" / name;
  wire::Bytes bytes(file_size(path));
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  return bytes;
}

}  // namespace tailwatch::test
