#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/rhythm.hpp"
#include "tailwatch/detector/time.hpp"

namespace tailwatch::gateway {

/// What a gateway saves of a stream, besides its detector.
struct StreamNotes {
  std::uint64_t position = 0;  ///< Of the last journal record that was applied.
  Rhythm rhythm;
  bool silent = false;
  std::vector<double> sample;  ///< The one being put together; NaN where it has no value yet.
  Time time;                   ///< Of that sample, or else of the last.
  bool own_time = false;       ///< That time is the payload's, not its arrival.
  std::uint64_t rows = 0;
  std::uint32_t episodes = 0;
  /// Those of earlier detectors, so that numbering goes on after starting over.
  std::uint64_t rows_before = 0;
  std::uint32_t episodes_before = 0;
  std::string open_event;   ///< JSON; empty unless an episode is open.
  std::string first_topic;  ///< Decides the stream's rule.
  std::string event_topic;  ///< Under the gateway's prefix.

  [[nodiscard]] std::string encode() const;
  /// Empty text, from a state that no gateway saved, gives notes for a stream on the topic `stream`.
  /// Throws DataError.
  static StreamNotes decode(const std::string& text, const std::string& stream);
};

/// Whether the gateway's own topics can be made from this one.
bool is_stream_topic(std::string_view topic);
inline constexpr std::string_view stream_topic_limits = "a topic may have up to 1,024 bytes and 64 levels";

}  // namespace tailwatch::gateway
