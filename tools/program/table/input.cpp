#include "table/input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "cli/stop.hpp"
#include "table/json_document.hpp"
#include "table/limits.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {
// Not anonymous: in a unity build, GCC would refuse these types as members of Input::Impl.
inline namespace byte_sources {

using std::chrono::milliseconds;

/// One step on the way from stored bytes to text.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  virtual std::size_t read(std::span<char> into) = 0;
  /// Whether it can give bytes without reading from the system.
  [[nodiscard]] virtual bool has_more() const = 0;
};

class InputFile {
 public:
  InputFile(const std::string& path, std::function<void()> before_wait)
      : name(path == "-" ? "standard input" : path),
        before_wait_(std::move(before_wait)),
        number_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)) {
    struct stat status{};
    if (number_ < 0 || fstat(number_, &status) != 0) fail();
    is_file = S_ISREG(status.st_mode);
    size_ = status.st_size;
    start_ = is_file ? lseek(number_, 0, SEEK_CUR) : 0;
  }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { close(number_); }

  [[nodiscard]] bool ready(milliseconds patience) const {
    pollfd request{number_, POLLIN, 0};
    return is_file || poll(&request, 1, static_cast<int>(patience.count())) > 0;
  }
  std::size_t read(std::span<char> into) {
    if (before_wait_ && !ready(milliseconds(0))) before_wait_();
    for (;;) {
      // A signal that comes just before a wait does not interrupt it, so waits are short.
      while (!ready(milliseconds(250))) {
        if (cli::stop_requested()) return 0;
      }
      const ssize_t size = ::read(number_, into.data(), into.size());
      if (size >= 0) {
        done_ += size;
        return static_cast<std::size_t>(size);
      }
      if (errno != EINTR && errno != EAGAIN) fail();
    }
  }
  void rewind() {
    if (lseek(number_, start_, SEEK_SET) < 0) fail();
    done_ = 0;
  }
  [[nodiscard]] double progress() const {
    return is_file && size_ > 0 ? std::min(1.0, static_cast<double>(done_) / static_cast<double>(size_)) : 0;
  }

  [[nodiscard]] int descriptor() const { return number_; }

  std::string name;
  bool is_file = false;

 private:
  [[noreturn]] void fail() const {
    throw DataError(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
  }

  std::function<void()> before_wait_;
  int number_;
  off_t size_ = 0, start_ = 0, done_ = 0;
};

class Stored final : public ByteSource {
 public:
  explicit Stored(InputFile& file) : file_(file) {}
  std::size_t read(std::span<char> into) override { return file_.read(into); }
  [[nodiscard]] bool has_more() const override { return false; }

 private:
  InputFile& file_;
};

/// Shows the first bytes, which say what the rest is, without taking them.
class Peeked final : public ByteSource {
 public:
  explicit Peeked(std::unique_ptr<ByteSource> from) : from_(std::move(from)) {
    while (first.size() < 2 && peek_more()) {
    }
  }
  bool peek_more() {
    std::array<char, 32'768> more;
    const std::size_t size = from_->read(more);
    first.append(more.data(), size);
    return size > 0;
  }
  std::size_t read(std::span<char> into) override {
    if (first.empty()) return from_->read(into);
    const std::size_t size = first.copy(into.data(), into.size());
    first.erase(0, size);
    return size;
  }
  [[nodiscard]] bool has_more() const override { return !first.empty() || from_->has_more(); }

  std::string first;

 private:
  std::unique_ptr<ByteSource> from_;
};

class Unzipped final : public ByteSource {
 public:
  Unzipped(std::unique_ptr<ByteSource> from, std::string name)
      : from_(std::move(from)), name_(std::move(name)) {
    if (inflateInit2(&zip_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~Unzipped() override { inflateEnd(&zip_); }

  std::size_t read(std::span<char> into) override {
    zip_.next_out = reinterpret_cast<Bytef*>(into.data());
    zip_.avail_out = static_cast<uInt>(into.size());
    while (zip_.avail_out == into.size()) {
      if (!has_own() && !refill()) return 0;
      // Files joined with `cat` are one stream.
      if (between_members_) inflateReset(&zip_);
      const int status = inflate(&zip_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        throw DataError(name_ + ": the gzip data is damaged");
      }
      between_members_ = status == Z_STREAM_END;
      filled_output_ = zip_.avail_out == 0 && !between_members_;
    }
    const std::size_t size = into.size() - zip_.avail_out;
    unpacked_ += size;
    if (unpacked_ > free_unpacked_bytes && unpacked_ / max_packing_ratio > packed_) {
      throw DataError(
          fmt::format("{} unpacks to over {} times its size; if that is right, pipe it through zcat", name_,
                      max_packing_ratio));
    }
    return size;
  }
  [[nodiscard]] bool has_more() const override { return has_own() || from_->has_more(); }

 private:
  [[nodiscard]] bool has_own() const { return zip_.avail_in > 0 || filled_output_; }
  bool refill() {
    zip_.next_in = reinterpret_cast<Bytef*>(buffer_.data());
    zip_.avail_in = static_cast<uInt>(from_->read(buffer_));
    packed_ += zip_.avail_in;
    if (zip_.avail_in == 0 && !between_members_ && !cli::stop_requested()) {
      throw DataError(name_ + ": the gzip data is cut short");
    }
    return zip_.avail_in > 0;
  }

  std::unique_ptr<ByteSource> from_;
  std::string name_;
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
  z_stream zip_{};
  bool between_members_ = false, filled_output_ = false;
  std::uint64_t packed_ = 0, unpacked_ = 0;
};

class FromUtf16 final : public ByteSource {
 public:
  FromUtf16(std::unique_ptr<ByteSource> from, std::string name)
      : from_(std::move(from)), name_(std::move(name)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1)
      throw DataError(name_ + " is UTF-16; save it as UTF-8");
  }
  ~FromUtf16() override { iconv_close(converter_); }

  std::size_t read(std::span<char> into) override {
    char* out = into.data();
    for (std::size_t room = into.size(); out == into.data();) {
      // Two bytes become at most three.
      const std::size_t kept = waiting_.size();
      waiting_.resize(room / 2);
      const std::size_t size = from_->read(std::span(waiting_).subspan(kept));
      if (size == 0) break;
      char* in = waiting_.data();
      std::size_t left = kept + size;
      if (iconv(converter_, &in, &left, &out, &room) == static_cast<std::size_t>(-1) && errno != EINVAL) {
        throw DataError(name_ + " is not valid UTF-16");
      }
      waiting_ = std::string(in, left);
    }
    return static_cast<std::size_t>(out - into.data());
  }
  [[nodiscard]] bool has_more() const override { return from_->has_more(); }

 private:
  std::unique_ptr<ByteSource> from_;
  std::string name_;
  std::string waiting_;
  iconv_t converter_ = iconv_open("UTF-8", "UTF-16");
};

class Unfolded final : public ByteSource {
 public:
  Unfolded(std::unique_ptr<ByteSource> from, JsonStart start) : from_(std::move(from)), unfolder_(start) {}

  std::size_t read(std::span<char> into) override {
    folded_.resize(into.size() / 2);
    const std::size_t size = from_->read(folded_);
    char* end = unfolder_.unfold({folded_.data(), size}, into.data());
    // If only a comma came, giving nothing would mean the end, and reading on could wait for long.
    if (size > 0 && end == into.data()) *end++ = ' ';
    return static_cast<std::size_t>(end - into.data());
  }
  [[nodiscard]] bool has_more() const override { return from_->has_more(); }

 private:
  std::unique_ptr<ByteSource> from_;
  JsonUnfolder unfolder_;
  std::vector<char> folded_;
};

/// What an input's first bytes showed.
struct Wrapping {
  bool packed = false;
  bool sound = false;
  bool unfolded = false;
};

bool starts_as_sound(std::string_view first) {
  // Each has a binary size or version in its next bytes, which no table's text has.
  return std::ranges::contains(
             std::array<std::string_view, 7>{"RIFF", "RIFX", "RF64", "riff", "FORM", "fLaC", "OggS"},
             first.substr(0, 4)) &&
         first.substr(0, 48).contains('\0');
}

std::unique_ptr<ByteSource> open_text(InputFile& file, Wrapping& wrapping) {
  auto source = std::make_unique<Peeked>(std::make_unique<Stored>(file));
  wrapping.packed = source->first.starts_with("\x1f\x8b");
  if (wrapping.packed)
    source = std::make_unique<Peeked>(std::make_unique<Unzipped>(std::move(source), file.name));
  while (source->first.starts_with("RI") && source->first.size() < 48 && source->peek_more()) {
  }
  wrapping.sound = starts_as_sound(source->first);
  if (wrapping.sound) return source;
  if (source->first.starts_with("\xff\xfe") || source->first.starts_with("\xfe\xff")) {
    source = std::make_unique<Peeked>(std::make_unique<FromUtf16>(std::move(source), file.name));
  }
  JsonStart start = json_start(source->first, false);
  while (start == JsonStart::unclear) {
    const bool no_more = source->first.size() >= 65'536 || !source->peek_more();
    start = json_start(source->first, no_more);
  }
  wrapping.unfolded = start != JsonStart::other;
  if (!wrapping.unfolded) return source;
  return std::make_unique<Unfolded>(std::move(source), start);
}

}  // namespace byte_sources

class Input::Impl {
 public:
  Impl(const std::string& path, std::function<void()> before_wait) : file(path, std::move(before_wait)) {}

  InputFile file;
  Wrapping wrapping;
  std::unique_ptr<ByteSource> text = open_text(file, wrapping);
};

Input::Input(const std::string& path, std::function<void()> before_wait)
    : impl_(std::make_unique<Impl>(path, std::move(before_wait))) {}
Input::~Input() = default;

std::size_t Input::read(std::span<char> into) { return impl_->text->read(into); }
bool Input::ready(milliseconds patience) { return impl_->text->has_more() || impl_->file.ready(patience); }
bool Input::is_file() const { return impl_->file.is_file; }
double Input::progress() const { return impl_->file.progress(); }
const std::string& Input::name() const { return impl_->file.name; }
std::string Input::place(std::uint64_t line) const {
  return fmt::format("{} {}", impl_->wrapping.unfolded ? "record" : "line", line);
}
bool Input::is_json_document() const { return impl_->wrapping.unfolded; }
bool Input::is_sound() const { return impl_->wrapping.sound; }

int Input::plain_file() {
  if (!is_file() || impl_->wrapping.packed) return -1;
  impl_->file.rewind();
  return impl_->file.descriptor();
}

void Input::rewind() {
  impl_->file.rewind();
  impl_->text = open_text(impl_->file, impl_->wrapping);
}

}  // namespace tailwatch::table
