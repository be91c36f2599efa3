#include <algorithm>
#include <deque>

#include "simulate/scenario.hpp"
#include "table/limits.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::simulate {
namespace {

/// The user's own samples. They stay doubles, so that a value with no fault comes out as it went in.
class Recording final : public Scenario {
 public:
  explicit Recording(table::Reader& reader)
      : Scenario({.channels = {}, .has_own_times = reader.has_time(), .ends = true}) {
    for (const std::string& name : reader.channels()) traits_.channels.push_back({name});
    while (const table::Row* row = reader.next()) {
      values_.insert(values_.end(), row->values.begin(), row->values.end());
      times_.push_back(row->time);
      if (values_.size() > table::max_loaded_values)
        throw DataError(reader.name() + " is too large to hold in memory");
    }
    traits_.rows = times_.size();
    if (times_.empty()) throw DataError(reader.name() + " has no rows");
  }

  void restart() override { row_ = 0; }

  void next(fit::Random&, double, std::span<const double>, Sample& sample) override {
    const std::size_t width = sample.values.size();
    std::copy_n(values_.begin() + static_cast<std::ptrdiff_t>(row_ * width), width, sample.values.begin());
    sample.time = times_[row_++];
  }

 private:
  std::deque<double> values_;
  std::vector<Time> times_;
  std::size_t row_ = 0;
};

}  // namespace

std::unique_ptr<Scenario> recording(const std::string& path, table::Options options) {
  table::require_one_stream(options);
  options.waveform.raw = true;
  table::Reader reader(path, std::move(options));
  return std::make_unique<Recording>(reader);
}

}  // namespace tailwatch::simulate
