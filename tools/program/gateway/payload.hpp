#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "tailwatch/detector/time.hpp"

namespace tailwatch::gateway {

struct Field {
  std::string_view name;  ///< Empty for a payload that is one number.
  double value = 0;       ///< NaN if missing.
  /// Its name says that it is no measurement (an id, housekeeping), so it is watched only on request.
  bool incidental = false;
};

/// The numbers that a payload gives for one moment.
struct Reading {
  std::span<const Field> fields;
  Time time;  ///< None if the payload has none.
  std::string_view
      series;  ///< What tells apart the streams of a topic: measurement and tags, or `stream_by`.
};

/// Fields that the user has given a meaning. Either may be empty.
struct FieldNames {
  std::string time;
  std::string stream_by;
};

/// Reads JSON, line protocol and single numbers.
class PayloadParser {
 public:
  PayloadParser();
  ~PayloadParser();

  /// Judged by its first byte.
  static bool is_json(std::string_view payload);

  /// Calls `take` with each reading, which is valid for that call.
  /// Returns why some of the payload could not be read; empty if all of it could.
  std::string parse(std::string_view payload, const FieldNames& names,
                    const std::function<void(const Reading&)>& take);

  /// See `Field::incidental`.
  bool is_incidental(std::string_view name);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tailwatch::gateway
