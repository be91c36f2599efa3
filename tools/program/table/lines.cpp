#include "table/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "table/encoding.hpp"
#include "table/limits.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {

using std::chrono::milliseconds;

void Lines::gather(milliseconds quiet, std::size_t bytes) {
  using Clock = std::chrono::steady_clock;
  for (Clock::duration waited{}; !finite() && end_ < bytes && waited < 5 * quiet; fill()) {
    const Clock::time_point start = Clock::now();
    if (!input_.ready(quiet)) return;
    waited += Clock::now() - start;
  }
}

bool Lines::wait_for_line() {
  if (finite() || survey_full()) return false;
  for (const std::size_t before = whole_; whole_ == before && !ended_;) fill();
  return true;
}

void Lines::rewind() {
  begin_ = 0;
  number_ = 0;
  if (has_start_) return;
  input_.rewind();
  whole_ = end_ = 0;
  ended_ = after_return_ = false;
  has_start_ = true;
}

bool Lines::extend() {
  if (ended_ || !input_.ready(milliseconds(0))) return false;
  fill();
  return true;
}

bool Lines::next(std::string_view& line) {
  const std::string_view lines = block();
  if (lines.empty()) return false;
  line = lines.substr(0, lines.find('\n'));
  consume(line.size() + 1, 1);
  return true;
}

bool Lines::ready() {
  while (begin_ == whole_ && extend()) {
  }
  return begin_ != whole_ || ended_;
}

void Lines::fill() {
  constexpr std::size_t step = std::size_t{1} << 17;
  if (begin_ > 0 && (!surveying_ || input_.is_file())) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    whole_ -= begin_;
    end_ -= begin_;
    begin_ = 0;
    has_start_ = false;
  }
  if (buffer_.size() < end_ + step) buffer_.resize(end_ + step);
  const std::size_t from = end_;
  const std::size_t size = input_.read({buffer_.data() + from, step});
  end_ += size;
  ended_ = size == 0;
  if (ended_ && whole_ < end_) buffer_[end_++] = '\n';
  unify_line_ends(from);

  const std::string_view fresh(buffer_.data() + from, end_ - from);
  if (from - whole_ + std::min(fresh.find('\n'), fresh.size()) > max_line_bytes) {
    const auto before = std::count(buffer_.data() + begin_, buffer_.data() + whole_, '\n');
    throw DataError(fmt::format("{}: {} is longer than the limit of {} MiB", input_.name(),
                                input_.place(number_ + static_cast<std::uint64_t>(before) + 1),
                                max_line_bytes >> 20));
  }
  if (const std::size_t last = fresh.rfind('\n'); last != fresh.npos) take_whole_lines(from + last + 1);
}

void Lines::take_whole_lines(std::size_t end) {
  if (const std::optional<std::string> text = to_utf8({buffer_.data() + whole_, end - whole_})) {
    const std::size_t growth = text->size() - (end - whole_);
    buffer_.insert(buffer_.begin() + static_cast<std::ptrdiff_t>(whole_), growth, '\0');
    text->copy(buffer_.data() + whole_, text->size());
    end += growth;
    end_ += growth;
  }
  whole_ = end;
}

void Lines::unify_line_ends(std::size_t from) {
  if (from == end_) return;
  char* at = buffer_.data() + from;
  if (after_return_ && *at == '\n') std::memmove(at, at + 1, --end_ - from);
  const char* const last = buffer_.data() + end_;
  // A carriage return ends its line at once, since a live pipe may send nothing more for a long time.
  after_return_ = at < last && last[-1] == '\r';
  while ((at = static_cast<char*>(std::memchr(at, '\r', static_cast<std::size_t>(last - at)))) != nullptr) {
    if (at + 1 == last || at[1] != '\n') *at = '\n';
    ++at;
  }
}

}  // namespace tailwatch::table
