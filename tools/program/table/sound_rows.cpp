// Sound files, through libsndfile.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sndfile.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <limits>

#include "cli/console.hpp"
#include "cli/stop.hpp"
#include "table/fields.hpp"
#include "table/rows.hpp"

namespace tailwatch::table {
namespace {

/// Lets libsndfile, which seeks while it reads a header, read an input that only goes forwards.
class ForwardBytes {
 public:
  explicit ForwardBytes(Input& input) : input_(input) {}

  static SF_VIRTUAL_IO calls() {
    return {
        [](void* self) { return of(self).length(); },
        [](sf_count_t offset, int whence, void* self) {
          ForwardBytes& bytes = of(self);
          return bytes.place_ = offset + (whence == SEEK_CUR   ? bytes.place_
                                          : whence == SEEK_END ? bytes.length()
                                                               : 0);
        },
        [](void* into, sf_count_t size, void* self) { return of(self).read(static_cast<char*>(into), size); },
        nullptr, [](void* self) { return of(self).place_; }};
  }

  /// The header has been read, so bytes are no longer kept.
  void settle() { settled_ = true; }
  /// No exception may pass through libsndfile.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// How far into an input its header may reach. Further on, what is looked for behind the samples is not
  /// found.
  static constexpr sf_count_t most_kept = 1 << 22;

  static ForwardBytes& of(void* self) { return *static_cast<ForwardBytes*>(self); }
  static sf_count_t length() { return std::numeric_limits<sf_count_t>::max() / 4; }

  sf_count_t read(char* into, sf_count_t size) try {
    sf_count_t done = 0;
    while (done < size && place_ >= start_) {
      const sf_count_t end = start_ + std::ssize(kept_);
      if (place_ >= end &&
          ((!settled_ && (place_ > most_kept || (place_ > end && !input_.ready({})))) || !fetch()))
        break;
      const sf_count_t count = std::clamp<sf_count_t>(end - place_, 0, size - done);
      if (count > 0) std::copy_n(kept_.begin() + (place_ - start_), count, into + done);
      done += count;
      place_ += count;
    }
    return done;
  } catch (...) {
    failure_ = std::current_exception();
    return 0;
  }

  bool fetch() {
    if (settled_) {
      start_ += std::ssize(kept_);
      kept_.clear();
    }
    const std::size_t had = kept_.size();
    kept_.resize(had + 65536);
    kept_.resize(had + input_.read(std::span(kept_).subspan(had)));
    return kept_.size() > had;
  }

  Input& input_;
  std::vector<char> kept_;
  sf_count_t start_ = 0, place_ = 0;
  bool settled_ = false;
  std::exception_ptr failure_;
};

class SoundRows final : public RowSource {
 public:
  SoundRows(std::unique_ptr<Input> input, const Options& options) : input_(std::move(input)) {
    SF_VIRTUAL_IO calls = ForwardBytes::calls();
    const int descriptor = input_->plain_file();
    file_.reset(descriptor >= 0 ? sf_open_fd(descriptor, SFM_READ, &info_, SF_FALSE)
                                : sf_open_virtual(&calls, SFM_READ, &info_, &bytes_));
    bytes_.settle();
    bytes_.rethrow();
    if (!file_) throw DataError(fmt::format("{} cannot be read as sound: {}", name(), sf_strerror(nullptr)));
    if (!options.extras.empty())
      throw DataError(
          fmt::format("{} is a sound file, so it has no column '{}'", name(), options.extras.front()));
    is_plain_file_ = descriptor >= 0;
    choose_channels(options);
    if (is_plain_file_ && is_cut_short()) {
      summary_.notes.emplace_back(
          "it holds fewer samples than its header says, so it may have been cut short");
      cli::tell(printable(fmt::format("{}: {}", name(), summary_.notes.back())));
    }
  }

  [[nodiscard]] const std::vector<std::string>& channels() const override { return channels_; }
  [[nodiscard]] bool has_time() const override { return false; }
  [[nodiscard]] double progress() const override {
    return is_plain_file_ ? static_cast<double>(done_) / static_cast<double>(info_.frames + 1)
                          : input_->progress();
  }
  [[nodiscard]] double number(std::string_view /*cell*/) const override { return no_value; }
  [[nodiscard]] const std::string& name() const override { return input_->name(); }
  [[nodiscard]] Summary summary() const override { return summary_; }
  [[nodiscard]] double rate() const override { return info_.samplerate; }

  const Row* next() override {
    if (at_ == rows_.count) {
      rows_.count = at_ = 0;
      if (!append(rows_, 1) && rows_.count == 0) return nullptr;
    }
    values_.assign_range(std::span(rows_.values).subspan(at_++ * channels_.size(), channels_.size()));
    row_.values = values_;
    return &row_;
  }

  bool append(Frames& frames, std::size_t count) override {
    const std::size_t stored = summary_.columns.size();
    // A file never makes a reader wait, so it is read in blocks that spare system calls.
    if (is_plain_file_) count = std::max(count, 32768 / stored);
    const std::size_t used = frames.count * places_.size();
    frames.values.resize(std::max(frames.values.size(), used + count * places_.size()));
    float* const into = frames.values.data() + used;
    const bool whole = channels_ == summary_.columns;
    if (!whole) all_.resize(count * stored);
    const std::size_t got = read(whole ? into : all_.data(), count);
    bytes_.rethrow();
    if (sf_error(file_.get()) != SF_ERR_NO_ERROR)
      throw DataError(fmt::format("{}, sample {}: {}", name(), done_ + got, sf_strerror(file_.get())));
    for (std::size_t i = 0; !whole && i < got * places_.size(); ++i)
      into[i] = all_[i / places_.size() * stored + places_[i % places_.size()]];
    frames.count += got;
    done_ += got;
    return got == count && !cli::stop_requested();
  }

 private:
  /// libsndfile reads what there is, and says so only in its log.
  bool is_cut_short() {
    std::array<char, 4096> log{};
    sf_command(file_.get(), SFC_GET_LOG_INFO, log.data(), log.size());
    const std::string_view text(log.data());
    return text.substr(std::min({text.find("\ndata"), text.find("SSND"), text.size()}))
        .contains("(should be");
  }

  std::size_t read(float* into, std::size_t frames) {
    const auto count = static_cast<sf_count_t>(frames);
    if ((info_.format & SF_FORMAT_SUBMASK) != SF_FORMAT_PCM_16)
      return static_cast<std::size_t>(sf_readf_float(file_.get(), into, count));
    // libsndfile would convert these one at a time.
    counts_.resize(frames * summary_.columns.size());
    const auto got = static_cast<std::size_t>(sf_readf_short(file_.get(), counts_.data(), count));
    std::ranges::transform(counts_, into, [](std::int16_t one) { return 0x1p-15F * one; });
    return got;
  }

  void choose_channels(const Options& options) {
    std::vector<std::string>& all = summary_.columns;
    for (int c = 1; c <= info_.channels; ++c) all.push_back(fmt::format("c{}", c));
    channels_ = options.channels.empty() ? all : options.channels;
    const auto is_own = [&](const std::string& channel) { return std::ranges::contains(all, channel); };
    // A model of a table's columns takes as many channels in their order.
    if (options.waveform.known && channels_.size() == all.size() && std::ranges::none_of(channels_, is_own))
      all = channels_;
    const auto place_of = [&](const std::string& channel) {
      if (!is_own(channel))
        throw DataError(
            fmt::format("{} has no channel '{}'; it has {}", name(), channel, fmt::join(all, ", ")));
      return static_cast<std::size_t>(std::ranges::find(all, channel) - all.begin());
    };
    for (const std::string& ignored : options.ignore) std::erase(channels_, all[place_of(ignored)]);
    for (const std::string& channel : channels_) places_.push_back(place_of(channel));
    if (channels_.empty()) throw DataError(fmt::format("{} has no channels left", name()));
    summary_.form = "sound";
  }

  std::unique_ptr<Input> input_;
  ForwardBytes bytes_{*input_};
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, decltype(&sf_close)> file_{nullptr, sf_close};
  bool is_plain_file_ = false;
  Summary summary_;
  std::vector<std::string> channels_;
  std::vector<std::size_t> places_;
  std::vector<float> all_;  ///< Every stored channel, where only some are wanted.
  std::vector<std::int16_t> counts_;
  std::uint64_t done_ = 0;
  Frames rows_;  ///< For `next`.
  std::size_t at_ = 0;
  std::vector<double> values_;
  Row row_;
};

}  // namespace

std::unique_ptr<RowSource> sound_rows(std::unique_ptr<Input> input, const Options& options) {
  return std::make_unique<SoundRows>(std::move(input), options);
}

}  // namespace tailwatch::table
