#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace tailwatch::cli {
namespace {

bool status_showing = false;

bool errors_on_terminal() {
  static const bool terminal = isatty(STDERR_FILENO) != 0;
  return terminal;
}

}  // namespace

void tell(std::string_view message) {
  show_status("");
  std::fputs(fmt::format("{}\n", message).c_str(), stderr);
}

void show_status(std::string_view text) {
  if (!errors_on_terminal() || (text.empty() && !status_showing)) return;
  winsize window{};
  const bool sized = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1;
  std::fputs(fmt::format("\r{:.{}}\x1b[K", text, sized ? window.ws_col - 1 : 79).c_str(), stderr);
  status_showing = !text.empty();
}

void Output::flush() {
  if (buffer_.size() == 0) return;
  if (is_terminal()) show_status("");
  std::string_view left(buffer_.data(), buffer_.size());
  buffer_.clear();
  while (!left.empty()) {
    const ssize_t count = ::write(STDOUT_FILENO, left.data(), left.size());
    if (count >= 0) {
      left.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    }
  }
}

bool Output::is_terminal() {
  static const bool terminal = isatty(STDOUT_FILENO) != 0;
  return terminal;
}

void ProgressLine::operator()(std::string_view stage, double done) {
  using namespace std::chrono_literals;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_ < (errors_on_terminal() ? 250ms : 5000ms)) return;
  last_ = now;
  (errors_on_terminal() ? show_status : tell)(fmt::format("{}: {:.0f}%", stage, 100 * done));
}

}  // namespace tailwatch::cli
