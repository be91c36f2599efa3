#include "table/encoding.hpp"

#include <iconv.h>
#include <simdjson.h>

#include <cstdint>
#include <memory>

#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {

std::optional<std::string> to_utf8(std::string_view lines) {
  if (simdjson::validate_utf8(lines)) return std::nullopt;
  iconv_t opened = iconv_open("UTF-8", "WINDOWS-1252");
  if (reinterpret_cast<std::intptr_t>(opened) == -1)
    throw DataError("this system cannot read Windows-1252; save the table as UTF-8");
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

  std::string text(3 * lines.size(), '\0');
  char* out = text.data();
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, std::min(lines.find('\n'), lines.size() - 1) + 1);
    lines.remove_prefix(line.size());
    if (simdjson::validate_utf8(line)) {
      out += line.copy(out, line.size());
      continue;
    }
    char* in = const_cast<char*>(line.data());
    // Five bytes stand for no letter. Dropping one could join two numbers.
    for (std::size_t left = line.size(), room = 3 * left;
         iconv(converter.get(), &in, &left, &out, &room) == static_cast<std::size_t>(-1);
         ++in, --left, --room) {
      *out++ = '?';
    }
  }
  text.resize(static_cast<std::size_t>(out - text.data()));
  return text;
}

}  // namespace tailwatch::table
