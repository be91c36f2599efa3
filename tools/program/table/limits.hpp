#pragma once

#include <cstddef>

namespace tailwatch::table {

constexpr std::size_t max_line_bytes = std::size_t{4} << 20;
constexpr std::size_t max_columns = 16'384;  ///< Also bounds the series of a long table.
constexpr std::size_t max_nesting = 32;
constexpr std::size_t max_name_bytes = 1024;  ///< Of a name that nesting or tags build up.
constexpr std::size_t max_lines_before_rows = 10'000;
constexpr std::size_t max_survey_bytes = std::size_t{64} << 20;  ///< Of a pipe, held to find its channels.
/// Past `free_unpacked_bytes`, gzip data may be at most this many times its packed size.
constexpr std::size_t max_packing_ratio = 250;
constexpr std::size_t free_unpacked_bytes = std::size_t{128} << 20;
constexpr std::size_t max_sorted_values = 100'000'000;  ///< In a table that is not in order of time.
constexpr std::size_t max_loaded_values = 500'000'000;
constexpr std::size_t max_streams = 100'000;

}  // namespace tailwatch::table
