#pragma once

#include <fmt/format.h>

#include <chrono>
#include <string>
#include <string_view>

#include "tailwatch/detector/words.hpp"

namespace tailwatch::cli {

/// Writes a line to standard error, above the status line if one is showing.
void tell(std::string_view message);

/// Keeps one line up to date at the foot of a terminal; empty text clears it. Elsewhere it does nothing.
void show_status(std::string_view text);

/// Buffered standard output. A write that fails throws, naming the cause. Call `flush` before the end.
class Output {
 public:
  template <class Format, class... Args>
  void print(const Format& format, const Args&... args) {
    fmt::format_to(fmt::appender(buffer_), fmt::runtime(format), args...);
    flush_if_full();
  }
  void write(std::string_view text) {
    buffer_.append(text);
    flush_if_full();
  }
  void flush();
  static bool is_terminal();

 private:
  void flush_if_full() {
    if (buffer_.size() >= (1U << 16)) flush();
  }
  fmt::memory_buffer buffer_;
};

/// Says how far long work has come: on the status line of a terminal, or now and then in a log.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show_status(""); }

  void operator()(std::string_view stage, double done);

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace tailwatch::cli
