#pragma once

#include <initializer_list>
#include <span>
#include <string>

namespace tailwatch::commands {

/// What a command's `-o` names.
class OutputFile {
 public:
  enum class Kind { model, state, header, page };

  /// Throws, before any work is done, if the file cannot be written, is one of the `inputs`, or holds
  /// something else: it has neither the name nor the content of this kind. `-` is standard output, for text.
  OutputFile(std::string path, Kind kind, std::initializer_list<std::string> inputs);

  /// Whole or not at all.
  void write(std::span<const std::byte> bytes) const;

 private:
  std::string path_;
};

}  // namespace tailwatch::commands
