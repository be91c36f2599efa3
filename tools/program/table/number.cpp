#include "table/number.hpp"

#include <fast_float/fast_float.h>

#include "table/text.hpp"

namespace tailwatch::table {

[[gnu::flatten]] std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto read = fast_float::from_chars_advanced(
      text.data(), end, value, fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  if (read.ec != std::errc() || read.ptr != end) return std::nullopt;
  return value;
}

}  // namespace tailwatch::table
