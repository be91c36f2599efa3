#pragma once

// What a column's name suggests about it.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tailwatch::table {

/// In lower case, split at punctuation and where a capital follows a small letter.
std::vector<std::string> words_of(std::string_view name);

enum class Hint : std::uint8_t {
  none,
  weak,    ///< Measurements have such names too, so the values must bear it out.
  strong,  ///< The name says nothing else.
};

/// "timestamp" and "Time (ms)" are strong; "T" and "response_time" are weak.
Hint time_hint(std::string_view name);
/// The nanoseconds in the unit of time that a name or a symbol gives; 0 if it gives none.
std::int64_t time_unit(std::string_view name);
/// "#" and "RECORD" are strong; "n" and "cycle" are weak.
Hint counter_hint(std::string_view name);

bool names_calendar_part(std::string_view name);
bool names_identifier(std::string_view name);
/// "machine", "device_id", "id".
bool names_machine(std::string_view name);
/// "label" and "truth" are strong; "anomaly" is weak.
Hint answer_hint(std::string_view name);

// The columns of a long table.
bool names_series(std::string_view name);
bool names_value(std::string_view name);
/// Describes a value without telling series apart: "unit", "quality".
bool names_remark(std::string_view name);

}  // namespace tailwatch::table
