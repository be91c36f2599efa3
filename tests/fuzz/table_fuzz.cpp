// Any bytes are refused with a DataError, or give rows that have one value for each channel.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include "table/limits.hpp"
#include "table/reader.hpp"
#include "tailwatch/wire/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tailwatch;
  static const int file = memfd_create("table", 0);
  std::string text(data, data + size);
  // Now and then the second half repeats until the text outgrows the reader's buffers.
  while (size % 64 == 63 && text.size() < 150'000) text.append(data + size / 2, data + size);
  if (ftruncate(file, 0) != 0 || pwrite(file, text.data(), text.size(), 0) != std::ssize(text)) std::abort();

  table::Options options;
  options.explain = false;
  if (size % 8 == 1) options.stream_by = "device";
  if (size % 8 == 2) options.channels = {"level", "flow"};
  if (size % 8 == 3) options.extras = {"level"};
  try {
    table::Reader reader(fmt::format("/proc/self/fd/{}", file), options);
    const std::size_t width = reader.channels().size();
    if (width == 0 || width > table::max_columns) std::abort();
    while (const table::Row* row = reader.next()) {
      if (row->values.size() != width || row->extras.size() != options.extras.size() || row->line == 0)
        std::abort();
      if (row->time && (!reader.has_time() || to_string(row->time).empty())) std::abort();
    }
  } catch (const DataError&) {
    // Ignored: a refusal is a right answer.
  }
  return 0;
}
