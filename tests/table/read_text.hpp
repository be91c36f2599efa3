#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "table/reader.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {

/// A file that lasts as long as this does.
class TextFile {
 public:
  explicit TextFile(std::string_view text) { std::ofstream(path, std::ios::binary) << text; }
  TextFile(const TextFile&) = delete;
  ~TextFile() { unlink(path.c_str()); }

  const std::string path =
      std::filesystem::temp_directory_path() / fmt::format("tailwatch-table-{}", getpid());
};

/// "a b | time 1 2 | time 3 4": the channels, then each row's time, stream, values and extras. A refusal
/// gives its message.
inline std::string read_text(std::string_view text, Options options = {}) try {
  const TextFile file(text);
  options.explain = false;
  Reader reader(file.path, options);
  std::string shown = fmt::format("{}", fmt::join(reader.channels(), " "));
  while (const Row* row = reader.next()) {
    shown += " |";
    if (row->time) shown += ' ' + to_string(row->time);
    if (!row->stream.empty()) shown += fmt::format(" {}", row->stream);
    shown += fmt::format(" {}", fmt::join(row->values, " "));
    for (const std::string_view extra : row->extras) shown += fmt::format(" [{}]", extra);
  }
  return shown;
} catch (const DataError& error) {
  return error.what();
}

template <class Value, class Given>
Options with(Value Options::* option, Given value) {
  Options options;
  options.*option = std::move(value);
  return options;
}

using Names = std::vector<std::string>;

inline bool mentions(const std::string& text, std::string_view part) { return text.find(part) != text.npos; }

}  // namespace tailwatch::table
