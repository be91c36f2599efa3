#include <date/date.h>

#include <sstream>

#include "table/time_text.hpp"

namespace tailwatch::table {

Time parse_formatted_time(std::string_view text, const std::string& format) {
  using namespace std::chrono;
  std::istringstream in{std::string(text)};
  date::local_time<microseconds> written;
  minutes offset = minutes::min();
  date::from_stream(in, format.c_str(), written, static_cast<std::string*>(nullptr), &offset);
  if (in.fail() || in.rdbuf()->in_avail() > 0) return {};
  if (abs(written.time_since_epoch()) > years(290)) return {};
  const nanoseconds since = written.time_since_epoch();
  if (offset == minutes::min()) return {since.count(), 0, Time::Kind::local};
  return {(since - offset).count(), static_cast<std::int16_t>(offset.count()), Time::Kind::zoned};
}

}  // namespace tailwatch::table
