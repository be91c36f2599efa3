#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "table/reader.hpp"

namespace tailwatch::table {

/// What `inspect` says of a table.
struct Description {
  struct Channel {
    std::string name;
    std::uint64_t count = 0;  ///< Of finite values.
    double min = std::numeric_limits<double>::infinity();
    double max = -std::numeric_limits<double>::infinity();
  };

  Summary summary;
  std::uint64_t rows = 0;
  std::vector<Channel> channels;
  std::vector<std::pair<std::string, std::uint64_t>> streams;  ///< With their rows, under `stream_by`.
  Time first_time;
  Time last_time;
  double sample_period = 0;  ///< The usual seconds between samples; 0 if unknown.
  std::uint64_t gaps = 0;
  std::uint64_t repeated_times = 0;
  std::uint64_t steps_back = 0;
};

/// Reads the whole table.
Description describe(const std::string& path, Options options);

/// Both end in a line break.
std::string to_json(const Description& description);
std::string to_text(const Description& description);

}  // namespace tailwatch::table
