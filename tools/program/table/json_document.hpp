#pragma once

#include <cstdint>
#include <string_view>

namespace tailwatch::table {

enum class JsonStart : std::uint8_t {
  unclear,  ///< More bytes are needed.
  other,    ///< JSON Lines, or no JSON at all.
  array,    ///< An array of records.
  objects,  ///< Objects that each take several lines, as `jq` prints them.
};

JsonStart json_start(std::string_view first_bytes, bool no_more);

/// Turns an array of records, or objects of several lines, into JSON Lines as the bytes pass. It only follows
/// brackets and quotes, and leaves validation to the parser.
class JsonUnfolder {
 public:
  explicit JsonUnfolder(JsonStart start) : in_array_(start == JsonStart::array) {}

  /// Writes at most two bytes for each one of `text`, and returns their end.
  char* unfold(std::string_view text, char* out);

 private:
  char* between_records(char c, char* out);

  bool in_array_;
  bool array_open_ = false, in_string_ = false, escaped_ = false;
  bool stray_ = false;     ///< Something that is no record has been written, and its line has not ended.
  std::size_t depth_ = 0;  ///< Within a record.
};

}  // namespace tailwatch::table
