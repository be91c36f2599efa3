#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "table/summary.hpp"
#include "table/waveform/options.hpp"
#include "tailwatch/detector/time.hpp"

namespace tailwatch::table {

struct Options {
  std::vector<std::string> channels;  ///< Only these, in this order; an error names any that is absent.
  std::vector<std::string> ignore;
  std::vector<std::string> missing;  ///< Further spellings of "missing".
  std::string time;
  std::string stream_by;
  std::string stream;  ///< With `stream_by`, give only the rows of this stream.
  // These settle what a file leaves open. Each is empty, or one of the choices of its option.
  std::string date_order;
  std::string time_unit;
  std::string time_format;
  std::string decimal;
  std::string separator;
  WaveformOptions waveform;
  /// Columns that a command wants as text (a label, a target, the truth). They are never channels.
  std::vector<std::string> extras;
  /// Say on standard error which columns of numbers were left out, and what was assumed.
  bool explain = true;
  /// Called when the reader is about to wait for a live input, so that output can be flushed.
  std::function<void()> before_wait;
};

/// The options that every command that reads a table shares.
std::vector<cli::Option> command_options(Options& options);

/// For a command that cannot keep streams apart. Throws UsageError if the rows would be of several.
void require_one_stream(const Options& options);

/// Valid until the next row is read.
struct Row {
  std::span<const double> values;  ///< One for each channel; NaN if missing or unreadable.
  Time time;
  std::string_view stream;  ///< The value of `stream_by`.
  std::span<const std::string_view> extras;
  std::uint64_t line = 0;
  const detector::Window* window = nullptr;  ///< Null unless the values are those of a window of waveforms.
};

class RowSource;

/// Reads a table of any supported form, or the windows of waveforms, from a file, or from standard input if
/// the path is "-". A bad cell is reported on standard error and read as missing; what cannot be read throws
/// DataError.
class Reader {
 public:
  Reader(const std::string& path, Options options);
  ~Reader();

  [[nodiscard]] const std::vector<std::string>& channels() const;
  [[nodiscard]] bool has_time() const;
  /// The next sample; null at the end, or once the program has been asked to stop.
  const Row* next();
  /// The part of a file read so far, from 0 to 1; 0 for a pipe.
  [[nodiscard]] double progress() const;
  /// A cell of `extras` as a number, in the file's own notation; NaN if it is missing or not a number.
  [[nodiscard]] double number(std::string_view cell) const;
  /// What messages call the input.
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] Summary summary() const;
  /// Null unless the rows are windows.
  [[nodiscard]] const std::shared_ptr<const detector::Waveforms>& waveforms() const { return waveforms_; }
  [[nodiscard]] std::string_view row_noun() const { return waveforms_ ? "window" : "sample"; }

 private:
  std::unique_ptr<RowSource> source_;
  std::shared_ptr<const detector::Waveforms> waveforms_;
};

}  // namespace tailwatch::table
