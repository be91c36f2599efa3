#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace tailwatch::table {

/// The bytes of a file or a pipe, unpacked if they are gzip, and as UTF-8 if a byte-order mark says UTF-16.
/// A JSON document of records is given as JSON Lines.
class Input {
 public:
  /// "-" is standard input. Throws DataError.
  Input(const std::string& path, std::function<void()> before_wait);
  ~Input();

  /// Waits for at least one byte; gives 0 at the end, or once the program has been asked to stop.
  std::size_t read(std::span<char> into);
  /// Whether `read` would return within this time.
  bool ready(std::chrono::milliseconds patience);

  /// A regular file never waits, and can be read again.
  [[nodiscard]] bool is_file() const;
  void rewind();
  [[nodiscard]] double progress() const;
  [[nodiscard]] const std::string& name() const;
  /// "line 7", or in a JSON document "record 7".
  [[nodiscard]] std::string place(std::uint64_t line) const;
  [[nodiscard]] bool is_json_document() const;
  /// It begins as WAV, AIFF, FLAC or Ogg does.
  [[nodiscard]] bool is_sound() const;
  /// For a reader of its own: the descriptor of a regular file that is not packed, at its start; else -1.
  [[nodiscard]] int plain_file();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tailwatch::table
