#pragma once

// The steps from a record to a sample that wide and long tables share. Each reports what it finds wrong.

#include "table/batch.hpp"
#include "table/plan.hpp"

namespace tailwatch::table {

class RecordReading {
 public:
  RecordReading(Records& records, const Plan& plan, const Options& options);

  /// Whether the record is a sample or part of one; if so, gives its time.
  bool accept(const Record& record, Time& time, Batch& batch);
  Time time_of(const Record& record);
  double value(const Record& record, std::size_t place, const Notation& notation, Batch& batch) const {
    const double number = record[place].number;
    return std::isnan(number) || plan_.missing.has(number) ? read_text(record, place, notation, batch)
                                                           : number;
  }
  /// The record's stream, if there are streams, and its extras.
  [[nodiscard]] const std::vector<std::size_t>& text_places() const { return text_places_; }
  /// `scratch` holds it if the record gave a number.
  std::string_view text(const Record& record, std::size_t place, std::string& scratch) const;

  /// "line 7".
  [[nodiscard]] std::string where(const Record& record) const;
  /// A row of totals or averages.
  [[nodiscard]] bool is_summary(const Record& record) const;

 private:
  double read_text(const Record& record, std::size_t place, const Notation& notation, Batch& batch) const;
  [[nodiscard]] std::string where(const Record& record, std::size_t place) const;
  void report_new_columns(const Record& record, Batch& batch);

  Records& records_;
  const Plan& plan_;
  bool channels_given_;
  std::size_t known_columns_;
  std::vector<std::size_t> text_places_;
  std::string last_time_text_;
  Time last_time_;
};

}  // namespace tailwatch::table
