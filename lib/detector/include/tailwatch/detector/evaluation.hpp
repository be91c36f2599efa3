#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "tailwatch/monitor.hpp"

namespace tailwatch::detector {

/// Compares scores with the truth. An event is a run of faulty rows; rows of the warm-up can raise no alarm,
/// so they count as missed if faulty, and not at all if healthy.
struct Evaluation {
  /// Where one stream stands between rows.
  struct Track {
    std::uint64_t event_rows = 0;  ///< Of the event under way.
    bool event_caught = false;
    bool episode_false = false;  ///< The open episode has met no faulty row yet.
  };

  void add(Track& track, bool faulty, const Score& score);

  /// As scikit-learn defines it; none if no row is faulty. Sorts the scores.
  std::optional<double> average_precision();

  std::uint64_t events = 0;
  std::vector<std::uint64_t> delays;  ///< For each event caught, its rows before the first alarm.
  std::uint64_t episodes = 0;
  std::uint64_t false_episodes = 0;
  std::uint64_t healthy_rows = 0;
  std::uint64_t healthy_in_alarm = 0;
  std::uint64_t faulty_in_alarm = 0;
  std::vector<std::pair<float, bool>> scores;
};

}  // namespace tailwatch::detector
