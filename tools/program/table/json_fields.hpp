#pragma once

#include <memory>
#include <string_view>

#include "table/fields.hpp"

namespace tailwatch::table {

/// Flattens JSON objects and arrays: {"a": {"b": [7]}} has the field "a.b.0". Once its buffers have grown, it
/// allocates nothing. NaN and Infinity, which Python and many devices print, are read as null.
class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  /// Returns null, or why the text cannot be read.
  const char* parse(std::string_view text, Fields& fields);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tailwatch::table
