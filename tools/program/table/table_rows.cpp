#include <fmt/format.h>

#include <chrono>
#include <utility>

#include "cli/console.hpp"
#include "cli/stop.hpp"
#include "table/read_ahead.hpp"
#include "table/rows.hpp"
#include "table/sources.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {
namespace {

class TableRows final : public RowSource {
 public:
  TableRows(std::unique_ptr<Input> opened, Options given)
      : options_(std::move(given)),
        input_(std::move(opened)),
        records_(open_records(lines_, options_, summary_)),
        plan_(make_plan(*records_, options_, summary_)),
        source_(plan_.is_long ? long_source(*records_, plan_, options_, summary_)
                              : wide_source(*records_, plan_, options_)),
        width_(source_->channels().size()),
        texts_(plan_.extras.size() + (plan_.stream ? 1 : 0)) {
    summary_.form = records_->description() + (plan_.last_key_is_name ? ", long" : "");
    for (const Column& column : records_->columns()) summary_.columns.push_back(column.name);
    for (const std::string& warning : summary_.warnings) {
      if (options_.explain) tell(warning);
    }
  }

  [[nodiscard]] const std::vector<std::string>& channels() const override { return source_->channels(); }
  [[nodiscard]] bool has_time() const override { return !plan_.time.places.empty(); }
  const Row* next() override { return options_.stream.empty() ? next_of_any() : next_of_stream(); }
  [[nodiscard]] double progress() const override {
    const double share =
        static_cast<double>(at_) / static_cast<double>(std::max<std::size_t>(batch_->rows.size(), 1));
    return progress_before_ + share * (batch_->progress - progress_before_);
  }
  [[nodiscard]] double number(std::string_view cell) const override {
    return plan_.extras_notation.read(Cell{cell}, plan_.missing).value_or(no_value);
  }
  [[nodiscard]] const std::string& name() const override { return input_->name(); }
  [[nodiscard]] Summary summary() const override { return summary_; }

 private:
  const Row* next_of_any() {
    if (cli::stop_requested()) return nullptr;
    while (at_ == batch_->rows.size()) {
      if (!next_batch()) return nullptr;
    }
    if (problems_told_ < batch_->problems.size()) tell_problems();
    row_.values = {batch_->values.data() + at_ * width_, width_};
    row_.time = batch_->rows[at_].time;
    row_.line = batch_->rows[at_].line;
    if (!texts_.empty()) take_texts();
    if (row_.time.kind == Time::Kind::elapsed && plan_.time.unit == 0) pass_midnight();
    ++at_;
    return &row_;
  }

  const Row* next_of_stream() {
    const Row* row = next_of_any();
    while (row != nullptr && row->stream != options_.stream) row = next_of_any();
    stream_met_ |= row != nullptr;
    if (stream_met_ || cli::stop_requested()) return row;
    throw DataError(
        fmt::format("{} has no stream \"{}\"; 'inspect --stream-by' lists them", name(), options_.stream));
  }

  void tell(const std::string& message) const {
    cli::tell(printable(fmt::format("{}: {}", name(), message)));
  }

  bool next_batch() {
    tell_problems();
    if (batch_->last) {
      if (untold_ > 0) tell(fmt::format("{} more problems were not shown", std::exchange(untold_, 0)));
      if (batch_->failure) std::rethrow_exception(batch_->failure);
      return false;
    }
    progress_before_ = batch_->progress;
    batch_ = &ahead_.next();
    at_ = problems_told_ = 0;
    // A line that a signal cut short is no row.
    return !cli::stop_requested();
  }

  /// After the first few, problems are told now and then, so that a broken sensor does not flood a log.
  void tell_problems() {
    for (; problems_told_ < batch_->problems.size() && batch_->problems[problems_told_].row <= at_;
         ++problems_told_) {
      const Problem& problem = batch_->problems[problems_told_];
      summary_.bad_cells += problem.kind == Problem::Kind::bad_cell;
      summary_.skipped_lines += problem.kind == Problem::Kind::skipped_line;
      const auto now = std::chrono::steady_clock::now();
      if (++problems_ > 20 && now - last_told_ < std::chrono::seconds(10)) {
        ++untold_;
        continue;
      }
      last_told_ = now;
      tell(problem.message);
    }
  }

  void take_texts() {
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      const std::size_t index = at_ * texts_.size() + i;
      const std::size_t start = index == 0 ? 0 : batch_->text_ends[index - 1];
      texts_[i] = std::string_view(batch_->text).substr(start, batch_->text_ends[index] - start);
    }
    row_.stream = plan_.stream ? texts_[0] : "";
    row_.extras = std::span(texts_).last(plan_.extras.size());
  }

  /// A time of day with no date that falls by over half a day has begun the next one.
  void pass_midnight() {
    constexpr std::int64_t day = 86'400'000'000'000;
    if (last_clock_ < day && row_.time.nanoseconds < last_clock_ - day / 2 && days_ < 50'000) ++days_;
    last_clock_ = row_.time.nanoseconds;
    row_.time.nanoseconds += days_ * day;
  }

  static inline const Batch none_;
  Options options_;
  Summary summary_;
  std::unique_ptr<Input> input_;
  Lines lines_{*input_};
  std::unique_ptr<Records> records_;
  Plan plan_;
  std::unique_ptr<SampleSource> source_;
  const Batch* batch_ = &none_;
  std::size_t width_;
  std::vector<std::string_view> texts_;
  Row row_;
  bool stream_met_ = false;
  double progress_before_ = 0;
  std::size_t at_ = 0, problems_told_ = 0;
  std::uint64_t problems_ = 0, untold_ = 0;
  std::chrono::steady_clock::time_point last_told_;
  std::int64_t last_clock_ = 0, days_ = 0;
  ReadAhead ahead_{*source_, *input_};  ///< Last, so that its thread ends before what it uses.
};

}  // namespace

std::unique_ptr<RowSource> table_rows(std::unique_ptr<Input> input, const Options& options) {
  return std::make_unique<TableRows>(std::move(input), options);
}

}  // namespace tailwatch::table
