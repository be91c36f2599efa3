#pragma once

#include <string>
#include <string_view>

#include "table/fields.hpp"

namespace tailwatch::table {

/// Reads InfluxDB line protocol. Once its buffers have grown, it allocates nothing.
class LineProtocolParser {
 public:
  /// Gives the tag "_measurement", the other tags, the fields, and last "time" if the line has one (see
  /// `time_of`). Returns null, or why the line cannot be read.
  const char* parse(std::string_view line, Fields& fields);

 private:
  std::string key_;
  std::string value_;
};

}  // namespace tailwatch::table
