#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simulate/scenario.hpp"

namespace tailwatch::simulate {

/// A stretch of a stream, in rows or in seconds.
struct Extent {
  double amount = 0;
  bool in_seconds = false;
};

struct Fault {
  enum class Kind : std::uint8_t { spike, shift, drift, noise, oscillation, stuck, dropout, ailment };

  Kind kind = Kind::spike;
  std::string name;
  std::size_t ailment = 0;  ///< Its place among the scenario's.
  std::vector<std::size_t> channels;
  /// In the channel's spreads, or in its units if `absolute`. For an ailment, 1 is plain to see.
  double size = 1;
  bool absolute = false;
  Extent start;  ///< From the first sample.
  Extent length;
};

/// The faults that one --fault stands for: "shift,channel=flow,size=4:2:1,at=50%,for=5m". `rows` is 0 if the
/// stream has no end. Throws UsageError.
std::vector<Fault> parse_faults(const std::string& text, const Scenario::Traits& traits, std::uint64_t rows,
                                bool timed);

}  // namespace tailwatch::simulate
