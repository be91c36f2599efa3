#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/stop.hpp"
#include "table/limits.hpp"
#include "table/series_lines.hpp"
#include "table/sorted_entries.hpp"
#include "table/sources.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {
namespace {

/// Collects the values of each stream's latest time into a sample.
class Joiner {
 public:
  /// With `eager`, a sample is given as soon as it has every channel.
  Joiner(std::size_t width, bool eager) : width_(width), eager_(eager) {}

  void add(const Entry& entry, Batch& batch) {
    if (open_.size() <= entry.stream) open_.resize(entry.stream + 1);
    Open& open = open_[entry.stream];
    if (open.count > 0) {
      const bool same_time = open.first.time.nanoseconds == entry.time.nanoseconds;
      const bool repeated = open.has[entry.channel] != 0;
      // An export may hold a value twice. A different value is another sample within the clock's resolution.
      const double held = open.values[entry.channel];
      if (same_time && repeated && entry.time && (held == entry.value || std::isnan(entry.value))) return;
      if (same_time && repeated && entry.time && std::isnan(held)) {
        open.values[entry.channel] = entry.value;
        return;
      }
      if (!same_time || repeated) give(open, batch);
    }
    if (open.count++ == 0) {
      open.first = entry;
      open.texts = *entry.texts;
      open.values.assign(width_, no_value);
      open.has.assign(width_, 0);
    }
    open.values[entry.channel] = entry.value;
    open.has[entry.channel] = 1;
    if (eager_ && open.count == width_) give(open, batch);
  }

  void finish(Batch& batch) {
    for (Open& open : open_) {
      if (open.count > 0) give(open, batch);
    }
  }

 private:
  struct Open {
    Entry first;
    std::vector<std::string> texts;
    std::vector<double> values;
    std::vector<std::uint8_t> has;
    std::size_t count = 0;
  };

  void give(Open& open, Batch& batch) const {
    std::ranges::copy(open.values, batch.next_values(width_));
    for (const std::string& text : open.texts) batch.add_text(text);
    batch.rows.push_back({open.first.time, open.first.line});
    open.count = 0;
  }

  std::size_t width_;
  bool eager_;
  std::vector<Open> open_;
};

class LongSource final : public SampleSource {
 public:
  LongSource(Records& records, const Plan& plan, const Options& options, Summary& summary)
      : records_(records),
        plan_(plan),
        options_(options),
        reading_(records, plan, options),
        series_(records, plan, options, reading_),
        series_lines_(records, plan, series_),
        channels_(survey(summary)),
        joiner_(channels_.size(), !records.lines().finite()) {
    if (must_sort_) summary.notes.emplace_back("the records are not in order of time, so they are sorted");
    records.rewind();
    records.lines().end_survey();
  }

  [[nodiscard]] const std::vector<std::string>& channels() const override { return channels_; }

  bool fill(Batch& batch) override {
    while (!batch.full(channels_.size()) && !cli::stop_requested()) {
      if (all_read_) {
        const Entry* const entry = waiting_.next();
        if (entry == nullptr) {
          joiner_.finish(batch);
          return false;
        }
        joiner_.add(*entry, batch);
      } else if ((!batch.rows.empty() || !batch.problems.empty()) && !records_.lines().ready()) {
        break;
      } else if (SeriesLines::Reading line; series_lines_.read(line, true)) {
        take_line(line, batch);
      } else if (series_lines_.next(record_) && !cli::stop_requested()) {
        take_record(batch);
      } else {
        all_read_ = true;
        waiting_.sort(4 * channels_.size());
      }
    }
    return !cli::stop_requested();
  }

 private:
  std::uint32_t stream_of(const Record& record) {
    if (!plan_.stream) return 0;
    std::string scratch;
    const std::string name(reading_.text(record, *plan_.stream, scratch));
    if (streams_.size() > max_streams) {
      throw DataError(
          fmt::format("{} has more than {} streams", records_.lines().input().name(), max_streams));
    }
    return streams_.try_emplace(name, static_cast<std::uint32_t>(streams_.size())).first->second;
  }

  /// Meets every series and sees whether time only goes forward. On a live pipe, that is done once a series
  /// has come round again.
  std::vector<std::string> survey(Summary& summary) {
    using namespace std::chrono_literals;
    Lines& lines = records_.lines();
    lines.gather(50ms, max_survey_bytes);
    records_.rewind();
    // In JSON a key may be a number, and must be written as it will be later.
    const bool skim = records_.form() == Form::line_protocol;
    do {
      while (!cli::stop_requested()) {
        if (SeriesLines::Reading line; series_lines_.read(line, false)) {
          ++line.series->numbers;
          survey_time(line.time, 0);
        } else if (skim ? records_.skim(record_) : series_lines_.next(record_)) {
          survey_record();
        } else {
          break;
        }
      }
    } while (!came_round_ && lines.number() < max_lines_before_rows && lines.wait_for_line());
    must_sort_ = steps_back_ && lines.finite();
    return series_.name_channels(summary);
  }

  void survey_record() {
    constexpr std::uint64_t enough_to_judge = 20;
    if (record_.cells.empty() || record_.shifted) return;
    const Time time = reading_.time_of(record_);
    if (!time && reading_.is_summary(record_)) return;
    if (!time && plan_.last_key_is_name && !plan_.time.places.empty() && !record_.problem.empty()) return;
    for (Series& series : series_.of(record_)) {
      if (series.numbers > series.texts + enough_to_judge) {
        series_lines_.learn(record_);
        continue;
      }
      const Cell cell = record_[series.place];
      if (!cell.is_number() && plan_.missing.has(cell.text)) continue;
      if (series.notation.decimal_mark == ',' && series.numbers < enough_to_judge)
        series.marks.add(cell.text);
      ++(series.notation.read(cell, plan_.missing) ? series.numbers : series.texts);
      came_round_ |= series.numbers > 1;
    }
    if (time) survey_time(time, stream_of(record_));
  }

  void survey_time(const Time& time, std::uint32_t stream) {
    // A time of day alone starts again at midnight.
    if (time.kind == Time::Kind::elapsed && plan_.time.unit == 0) return;
    if (latest_.size() <= stream) latest_.resize(stream + 1, INT64_MIN);
    steps_back_ |= time.nanoseconds < latest_[stream];
    latest_[stream] = time.nanoseconds;
  }

  void take_line(const SeriesLines::Reading& line, Batch& batch) {
    if (line.series->channel == Series::no_channel) return;
    take({line.time, line.value, records_.lines().number(), static_cast<std::uint32_t>(line.series->channel),
          0, &texts_},
         batch);
  }

  void take(const Entry& entry, Batch& batch) {
    if (!must_sort_) return joiner_.add(entry, batch);
    waiting_.add(entry);
    if (waiting_.size() > max_sorted_values) {
      throw DataError(fmt::format("{} has more than {} values out of order; sort it by time",
                                  records_.lines().input().name(), max_sorted_values));
    }
  }

  void take_record(Batch& batch) {
    Time time;
    if (!reading_.accept(record_, time, batch) || record_.shifted) return;
    if (!time && must_sort_) {
      return batch.report(Problem::Kind::skipped_line,
                          fmt::format("{} is skipped: it has no time", reading_.where(record_)));
    }
    std::string scratch;
    texts_.clear();
    for (const std::size_t place : reading_.text_places())
      texts_.emplace_back(reading_.text(record_, place, scratch));
    const std::vector<std::string>* texts = must_sort_ ? &*kept_texts_.insert(texts_).first : &texts_;
    const std::uint32_t stream = stream_of(record_);

    for (Series& series : series_.of(record_)) {
      const Cell cell = record_[series.place];
      if (!cell.is_number() && cell.text.empty() && plan_.values.size() > 1) continue;
      if (!series.settled && (cell.is_number() || !plan_.missing.has(cell.text))) meet_late(series, batch);
      if (series.channel == Series::no_channel) continue;
      take({time, reading_.value(record_, series.place, series.notation, batch), record_.line,
            static_cast<std::uint32_t>(series.channel), stream, texts},
           batch);
      if (series.settled) series_lines_.learn(record_);
    }
  }

  void meet_late(Series& series, Batch& batch) {
    series_.settle(series);
    if (!options_.channels.empty()) return;
    batch.report(
        Problem::Kind::other,
        fmt::format(
            "{}: the series \"{}\" is new, and is left out; --channels can name it from the start",
            reading_.where(record_),
            fmt::format("{}.{}", fmt::join(series.keys, "."), records_.columns()[series.place].name)));
  }

  Records& records_;
  const Plan& plan_;
  const Options& options_;
  RecordReading reading_;
  SeriesSet series_;
  SeriesLines series_lines_;
  Record record_;
  std::unordered_map<std::string, std::uint32_t> streams_;
  std::vector<std::int64_t> latest_;  ///< For each stream.
  bool came_round_ = !options_.channels.empty(), steps_back_ = false;
  bool must_sort_ = false, all_read_ = false;
  std::vector<std::string> channels_;  ///< Set by `survey`, which uses the members above.
  Joiner joiner_;
  SortedEntries waiting_;
  std::vector<std::string> texts_;
  std::set<std::vector<std::string>> kept_texts_;
};

}  // namespace

std::unique_ptr<SampleSource> long_source(Records& records, const Plan& plan, const Options& options,
                                          Summary& summary) {
  return std::make_unique<LongSource>(records, plan, options, summary);
}

}  // namespace tailwatch::table
