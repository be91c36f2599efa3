#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "table/rows.hpp"

namespace tailwatch::table {

/// Finds the frames that do not follow the one before: a snapshot or a label begins there.
class Breaks {
 public:
  /// `snapshot` is the length of each, or 0 to go by the times alone.
  Breaks(double rate, std::uint64_t snapshot, bool labelled)
      : rate_(rate), snapshot_(snapshot), labelled_(labelled) {}

  /// Their places among the next frames of the input, in order.
  std::vector<std::size_t> find(const Frames& frames);

 private:
  bool follows_gap(const Time& time);

  double rate_;
  std::uint64_t snapshot_;
  bool labelled_;
  std::uint64_t seen_ = 0;
  Time last_;
  std::uint64_t since_last_ = 0;  ///< Frames since the time last changed.
  std::string label_;
};

}  // namespace tailwatch::table
