#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "tailwatch/monitor.hpp"

namespace tailwatch::detector {

/// Compares pages with the truth. A page is the opening of an episode, and an event is a run of faulty rows.
/// An event is caught by a page in it or within `slack_rows` of it, so one page may catch two. A page near no
/// event is false, and so is each past `pages_per_event` in one.
struct Evaluation {
  /// Labels are seldom exact to the row.
  static constexpr std::uint64_t slack_rows = 10;
  /// A fault that grows may fairly page again, but not without end.
  static constexpr std::uint64_t pages_per_event = 4;

  struct Event {
    std::uint64_t first_row = 0, last_row = 0, pages = 0;
  };

  struct Page {
    std::uint64_t row = 0;
    bool near_event = false;
  };

  /// Where one stream stands between rows: its events and pages of the last `slack_rows`.
  struct Track {
    std::uint64_t row = 0;
    std::vector<Event> events;
    std::vector<Page> pages;
  };

  void add(Track& track, bool faulty, const Score& score);

  /// As scikit-learn defines it; none if no row is faulty. Sorts the scores.
  std::optional<double> average_precision();

  std::uint64_t events = 0;
  /// For each event caught, its rows before the first page; 0 if that came early.
  std::vector<std::uint64_t> delays;
  std::uint64_t pages = 0;
  std::uint64_t false_pages = 0;
  std::uint64_t healthy_rows = 0;  ///< After the warm-up.
  std::uint64_t healthy_in_alarm = 0;
  std::vector<std::pair<float, bool>> scores;

 private:
  void begin_event(Track& track);
  void add_page(Track& track);
  void count_page(Event& event, std::uint64_t row);
};

}  // namespace tailwatch::detector
