#pragma once

#include <memory>

#include "table/input.hpp"
#include "table/reader.hpp"

namespace tailwatch::table {

/// Raw samples of waveforms, a row's worth to a frame.
struct Frames {
  std::size_t count = 0;
  std::vector<float> values;        ///< Frame after frame.
  std::vector<Time> times;          ///< Empty if they have none.
  std::vector<std::string> extras;  ///< Frame after frame.

  void clear() {
    count = 0;
    times.clear();
    extras.clear();
  }
};

/// What a `Reader` reads from: a table, a sound file, or the windows of either.
class RowSource {
 public:
  virtual ~RowSource() = default;
  [[nodiscard]] virtual const std::vector<std::string>& channels() const = 0;
  [[nodiscard]] virtual bool has_time() const = 0;
  virtual const Row* next() = 0;
  [[nodiscard]] virtual double progress() const = 0;
  [[nodiscard]] virtual double number(std::string_view cell) const = 0;
  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual Summary summary() const = 0;

  /// Adds at least `count` frames, or else returns false at the end.
  virtual bool append(Frames& frames, std::size_t count);
  /// The Hz that a sound file states; else 0.
  [[nodiscard]] virtual double rate() const { return 0; }
};

std::unique_ptr<RowSource> table_rows(std::unique_ptr<Input> input, const Options& options);
/// Its channels are c1, c2 and so on, and full scale is 1.
std::unique_ptr<RowSource> sound_rows(std::unique_ptr<Input> input, const Options& options);

}  // namespace tailwatch::table
