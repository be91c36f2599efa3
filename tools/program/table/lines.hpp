#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

#include "table/input.hpp"
#include "table/limits.hpp"

namespace tailwatch::table {

/// An input's lines as UTF-8, whatever ends them. A view of them lasts until more is read.
///
/// It begins by surveying: it can then go back to the start, and gives only those lines of a pipe that
/// `gather` and `wait_for_line` have taken in.
class Lines {
 public:
  explicit Lines(Input& input) : input_(input) {}

  /// Takes in what a pipe sends, until it has been `quiet`, has kept us waiting five times that in all, or
  /// has sent `bytes`.
  void gather(std::chrono::milliseconds quiet, std::size_t bytes);
  /// Waits for one more line of a pipe, if there may be one; false if there is none.
  bool wait_for_line();
  void rewind();
  void end_survey() { surveying_ = false; }
  /// Whether the survey holds so much of a pipe that it must make do.
  [[nodiscard]] bool survey_full() const { return !input_.is_file() && end_ >= max_survey_bytes; }
  /// Whether the survey sees every line.
  [[nodiscard]] bool finite() const { return ended_ || input_.is_file(); }

  /// The whole lines at hand, each ending in a line feed; empty at the end.
  std::string_view block() {
    while (begin_ == whole_ && !ended_ && (!surveying_ || input_.is_file())) fill();
    return {buffer_.data() + begin_, whole_ - begin_};
  }
  /// Adds to the block if that takes no waiting.
  bool extend();
  void consume(std::size_t bytes, std::uint64_t lines) {
    begin_ += bytes;
    number_ += lines;
  }
  /// The next line, without its ending.
  bool next(std::string_view& line);
  /// Whether `block` would return without waiting.
  bool ready();
  /// Of the last line taken, from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] const Input& input() const { return input_; }

 private:
  void fill();
  void take_whole_lines(std::size_t end);
  void unify_line_ends(std::size_t from);

  Input& input_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0, whole_ = 0, end_ = 0;  ///< Untaken whole lines lie from `begin_` to `whole_`.
  std::uint64_t number_ = 0;
  bool surveying_ = true, ended_ = false, has_start_ = true, after_return_ = false;
};

}  // namespace tailwatch::table
