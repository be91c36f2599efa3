#include "table/load.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "table/fields.hpp"
#include "table/limits.hpp"
#include "tailwatch/fit/origin.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {
namespace {

/// Rows as they were read, in blocks that can be freed one by one while they are narrowed.
class WideRows {
 public:
  explicit WideRows(std::size_t width) : width_(width), block_rows_(1 + (std::size_t{1} << 18) / width) {}

  void add(std::span<const double> values) {
    if (count_++ % block_rows_ == 0) blocks_.emplace_back().reserve(block_rows_ * width_);
    blocks_.back().insert(blocks_.back().end(), values.begin(), values.end());
  }
  [[nodiscard]] std::size_t count() const { return count_; }

  [[nodiscard]] float origin(std::size_t channel) const {
    std::vector<double> some;
    for (std::size_t row = 0; row < count_; row += 1 + count_ / 2048) {
      const double value = blocks_[row / block_rows_][row % block_rows_ * width_ + channel];
      if (std::abs(value) < std::numeric_limits<float>::max()) some.push_back(value);
    }
    return fit::origin_of(std::move(some)).value_or(0);
  }

  fit::Rows narrow(const std::vector<float>& origins) {
    constexpr double largest = std::numeric_limits<float>::max();
    fit::Rows rows(count_, width_);
    float* out = rows.data();
    for (std::vector<double>& block : blocks_) {
      for (const double* value = block.data(); value != block.data() + block.size();) {
        for (const float origin : origins) {
          const double offset = std::isfinite(*value) ? *value - origin : no_value;
          *out++ = static_cast<float>(std::clamp(offset, -largest, largest));
          ++value;
        }
      }
      std::vector<double>().swap(block);
    }
    return rows;
  }

 private:
  std::size_t width_;
  std::size_t block_rows_;
  std::size_t count_ = 0;
  std::vector<std::vector<double>> blocks_;
};

}  // namespace

Table load(Reader& reader, const fit::Progress& progress) {
  Table table;
  table.channels = reader.channels();
  table.waveforms = reader.waveforms();
  WideRows wide(table.channels.size());
  while (const Row* row = reader.next()) {
    wide.add(row->values);
    if (wide.count() * row->values.size() > max_loaded_values) {
      throw DataError(reader.name() + " has more than the 500 million values that can be held in memory");
    }
    if (reader.has_time()) table.times.push_back(row->time);
    table.extras.resize(row->extras.size());
    table.extra_numbers.resize(row->extras.size());
    for (std::size_t i = 0; i < row->extras.size(); ++i) {
      table.extras[i].emplace_back(row->extras[i]);
      table.extra_numbers[i].push_back(reader.number(row->extras[i]));
    }
    // Where each row has a value of its own, such as a target, it is no class.
    constexpr std::size_t most_classes = 256;
    if (row->window != nullptr && !row->window->spectra.empty()) {
      const std::string label(row->extras.empty() ? "" : row->extras.front());
      if (table.spectra.size() < most_classes || table.spectra.contains(label))
        table.spectra[label].add(row->window->spectra);
    }
    if (progress && wide.count() % 4096 == 0) progress("reading", reader.progress());
  }
  if (wide.count() == 0) throw DataError(reader.name() + " has no rows");
  for (std::size_t channel = 0; channel < table.channels.size(); ++channel) {
    table.origins.push_back(wide.origin(channel));
  }
  table.rows = wide.narrow(table.origins);
  return table;
}

Table load(const std::string& path, const Options& options, const fit::Progress& progress) {
  require_one_stream(options);
  Reader reader(path, options);
  return load(reader, progress);
}

}  // namespace tailwatch::table
