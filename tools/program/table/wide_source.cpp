#include "table/clean_rows.hpp"
#include "table/record_reading.hpp"
#include "table/sources.hpp"

namespace tailwatch::table {
namespace {

class WideSource final : public SampleSource {
 public:
  WideSource(Records& records, const Plan& plan, const Options& options)
      : records_(records),
        plan_(plan),
        reading_(records, plan, options),
        clean_(plan, reading_.text_places(), records.separator()),
        channels_(options.channels) {
    for (std::size_t i = channels_.size(); i < plan.values.size(); ++i) {
      channels_.push_back(records.columns()[plan.values[i]].name);
    }
  }

  [[nodiscard]] const std::vector<std::string>& channels() const override { return channels_; }

  bool fill(Batch& batch) override {
    Lines& lines = records_.lines();
    while (!batch.full(channels_.size())) {
      if ((!batch.rows.empty() || !batch.problems.empty()) && !lines.ready()) return true;
      if (records_.separator() != '\0' && clean_.read(lines, batch)) continue;
      if (!records_.next(record_)) return false;
      add_record(batch);
    }
    return true;
  }

 private:
  void add_record(Batch& batch) {
    Time time;
    if (!reading_.accept(record_, time, batch)) return;
    double* value = batch.next_values(channels_.size());
    for (const std::size_t place : plan_.values)
      *value++ = reading_.value(record_, place, plan_.notations[place], batch);
    std::string scratch;
    for (const std::size_t place : reading_.text_places())
      batch.add_text(reading_.text(record_, place, scratch));
    batch.rows.push_back({time, record_.line});
  }

  Records& records_;
  const Plan& plan_;
  RecordReading reading_;
  CleanRows clean_;
  std::vector<std::string> channels_;
  Record record_;
};

}  // namespace

std::unique_ptr<SampleSource> wide_source(Records& records, const Plan& plan, const Options& options) {
  records.rewind();
  records.lines().end_survey();
  auto source = std::make_unique<WideSource>(records, plan, options);
  if (plan.newest_first) return reversed_source(std::move(source), records.lines().input().name());
  return source;
}

}  // namespace tailwatch::table
