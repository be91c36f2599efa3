#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "table/plan.hpp"
#include "table/record_reading.hpp"

namespace tailwatch::table {

/// One column of values under one combination of keys.
struct Series {
  static constexpr std::size_t no_channel = SIZE_MAX;

  std::vector<std::string> keys;
  std::size_t place = 0;
  Notation notation;
  std::uint64_t numbers = 0, texts = 0;
  MarkEvidence marks;
  std::size_t channel = no_channel;
  bool settled = false;  ///< Its channel, or its having none, is known.
};

/// The series of a long table, and the channels that they become.
class SeriesSet {
 public:
  SeriesSet(Records& records, const Plan& plan, const Options& options, const RecordReading& reading)
      : records_(records), plan_(plan), options_(options), reading_(reading) {}

  /// The series of the record's keys, one for each column of values. Throws DataError past the limit.
  std::span<Series> of(const Record& record);
  /// Series that share their keys are a group. Groups are numbered as they are met.
  std::span<Series> of(std::size_t group) {
    return std::span(series_).subspan(group * plan_.values.size(), plan_.values.size());
  }
  [[nodiscard]] std::size_t last_group() const { return last_group_; }
  /// The one that followed the last group before, and probably will again.
  [[nodiscard]] std::size_t expected_group() const { return groups_.empty() ? 0 : groups_[last_group_].next; }
  void meet(std::size_t group) { last_group_ = groups_[last_group_].next = group; }
  /// Makes channels of the series met so far. Throws DataError.
  std::vector<std::string> name_channels(Summary& summary);
  /// Gives a series met later its channel, if one was asked for by name.
  void settle(Series& series);
  [[nodiscard]] std::string name(const Series& series) const;

 private:
  struct Group {
    std::vector<std::string> written;  ///< The keys' cells, if they are all text.
    std::size_t next = 0;
  };

  std::size_t find_group(const Record& record);
  [[nodiscard]] std::string name(const Series& series, const std::vector<bool>& shown) const;

  Records& records_;
  const Plan& plan_;
  const Options& options_;
  const RecordReading& reading_;
  std::unordered_map<std::string, std::size_t> group_of_key_;
  std::vector<Group> groups_;
  std::size_t last_group_ = 0;
  std::vector<Series> series_;
  std::vector<bool> varies_;          ///< For each key.
  std::vector<std::string> sources_;  ///< For each channel asked for, the series that it was found in.
  std::string key_;
};

}  // namespace tailwatch::table
