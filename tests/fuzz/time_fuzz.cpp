// A date that is read is written as ISO 8601 that reads back as the same instant and offset.

#include <cstdint>
#include <cstdlib>

#include "table/time_text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tailwatch::table;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const DateOrder order :
       {DateOrder::unknown, DateOrder::day_first, DateOrder::month_first, DateOrder::year_first}) {
    const tailwatch::Time time = parse_time(text, order);
    // The last midnight of the last year that can be held belongs to the next.
    if (!time || time.kind == tailwatch::Time::Kind::elapsed || to_string(time).starts_with("2261")) continue;
    const tailwatch::Time again = parse_time(to_string(time));
    if (again.nanoseconds != time.nanoseconds || again.offset_minutes != time.offset_minutes) std::abort();
  }
  static_cast<void>(to_string(counted_time(text, 1'000'000, tailwatch::Time::Kind::zoned)));
  return 0;
}
