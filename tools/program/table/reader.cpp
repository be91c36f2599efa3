#include "table/reader.hpp"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include "cli/console.hpp"
#include "cli/stop.hpp"
#include "table/read_ahead.hpp"
#include "table/sources.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {

class Reader::Impl {
 public:
  Impl(const std::string& path, Options given)
      : options(std::move(given)),
        input(path, options.before_wait),
        records(open_records(lines, options, summary)),
        plan(make_plan(*records, options, summary)),
        source(plan.is_long ? long_source(*records, plan, options, summary)
                            : wide_source(*records, plan, options)),
        width_(source->channels().size()),
        texts_(plan.extras.size() + (plan.stream ? 1 : 0)) {
    summary.form = records->description() + (plan.last_key_is_name ? ", long" : "");
    for (const Column& column : records->columns()) summary.columns.push_back(column.name);
    for (const std::string& warning : summary.warnings) {
      if (options.explain) tell(warning);
    }
  }

  const Row* next() {
    if (cli::stop_requested()) return nullptr;
    while (at_ == batch->rows.size()) {
      if (!next_batch()) return nullptr;
    }
    if (problems_told_ < batch->problems.size()) tell_problems();
    row_.values = {batch->values.data() + at_ * width_, width_};
    row_.time = batch->rows[at_].time;
    row_.line = batch->rows[at_].line;
    if (!texts_.empty()) take_texts();
    if (row_.time.kind == Time::Kind::elapsed && plan.time.unit == 0) pass_midnight();
    ++at_;
    return &row_;
  }

  const Row* next_of_stream() {
    const Row* row = next();
    while (row != nullptr && row->stream != options.stream) row = next();
    stream_met_ |= row != nullptr;
    if (stream_met_ || cli::stop_requested()) return row;
    throw DataError(fmt::format("{} has no stream \"{}\"; 'inspect --stream-by' lists them", input.name(),
                                options.stream));
  }

  [[nodiscard]] double progress() const {
    const double share =
        static_cast<double>(at_) / static_cast<double>(std::max<std::size_t>(batch->rows.size(), 1));
    return progress_before_ + share * (batch->progress - progress_before_);
  }

  Options options;
  Summary summary;
  Input input;
  Lines lines{input};
  std::unique_ptr<Records> records;
  Plan plan;
  std::unique_ptr<SampleSource> source;
  const Batch* batch = &none_;

 private:
  void tell(const std::string& message) const {
    cli::tell(printable(fmt::format("{}: {}", input.name(), message)));
  }

  bool next_batch() {
    tell_problems();
    if (batch->last) {
      if (untold_ > 0) tell(fmt::format("{} more problems were not shown", std::exchange(untold_, 0)));
      if (batch->failure) std::rethrow_exception(batch->failure);
      return false;
    }
    progress_before_ = batch->progress;
    batch = &ahead_.next();
    at_ = problems_told_ = 0;
    // A line that a signal cut short is no row.
    return !cli::stop_requested();
  }

  /// After the first few, problems are told now and then, so that a broken sensor does not flood a log.
  void tell_problems() {
    for (; problems_told_ < batch->problems.size() && batch->problems[problems_told_].row <= at_;
         ++problems_told_) {
      const Problem& problem = batch->problems[problems_told_];
      summary.bad_cells += problem.kind == Problem::Kind::bad_cell;
      summary.skipped_lines += problem.kind == Problem::Kind::skipped_line;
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
      const std::size_t start = index == 0 ? 0 : batch->text_ends[index - 1];
      texts_[i] = std::string_view(batch->text).substr(start, batch->text_ends[index] - start);
    }
    row_.stream = plan.stream ? texts_[0] : "";
    row_.extras = std::span(texts_).last(plan.extras.size());
  }

  /// A time of day with no date that falls by over half a day has begun the next one.
  void pass_midnight() {
    constexpr std::int64_t day = 86'400'000'000'000;
    if (last_clock_ < day && row_.time.nanoseconds < last_clock_ - day / 2 && days_ < 50'000) ++days_;
    last_clock_ = row_.time.nanoseconds;
    row_.time.nanoseconds += days_ * day;
  }

  static inline const Batch none_;
  std::size_t width_;
  std::vector<std::string_view> texts_;
  Row row_;
  bool stream_met_ = false;
  double progress_before_ = 0;
  std::size_t at_ = 0, problems_told_ = 0;
  std::uint64_t problems_ = 0, untold_ = 0;
  std::chrono::steady_clock::time_point last_told_;
  std::int64_t last_clock_ = 0, days_ = 0;
  ReadAhead ahead_{*source, input};  ///< Last, so that its thread ends before what it uses.
};

Reader::Reader(const std::string& path, Options options) {
  if (options.stream_by.empty() && !options.stream.empty())
    throw cli::UsageError("--stream needs --stream-by");
  impl_ = std::make_unique<Impl>(path, std::move(options));
}
Reader::~Reader() = default;

const Row* Reader::next() { return impl_->options.stream.empty() ? impl_->next() : impl_->next_of_stream(); }
const std::vector<std::string>& Reader::channels() const { return impl_->source->channels(); }
bool Reader::has_time() const { return !impl_->plan.time.places.empty(); }
double Reader::progress() const { return impl_->progress(); }
const std::string& Reader::name() const { return impl_->input.name(); }
Summary Reader::summary() const { return impl_->summary; }

double Reader::number(std::string_view cell) const {
  return impl_->plan.extras_notation.read(Cell{cell}, impl_->plan.missing).value_or(no_value);
}

}  // namespace tailwatch::table
