#include "table/reader.hpp"

namespace tailwatch::table {

std::vector<cli::Option> command_options(Options& options) {
  std::vector<cli::Option> all{
      {"--channels", &options.channels, "A,B", "Use only these columns"},
      {"--ignore", &options.ignore, "A,B", "Leave these columns out"},
      {"--time", &options.time, "COL", "The column that holds the time"},
      {"--missing", &options.missing, "VALUE", "A value that means \"missing\", such as --missing=-999"},
      {"--stream-by", &options.stream_by, "COL", "Treat each value of this column as a machine of its own"},
      {"--stream", &options.stream, "NAME", "With --stream-by, read only this machine"},
      {"--time-unit",
       &options.time_unit,
       "UNIT",
       "The unit of a time that is a number",
       false,
       {"ns", "us", "ms", "s", "min", "h", "d"}},
      {"--time-format", &options.time_format, "FORMAT", "The form of unusual times, such as '%Y-%j %H%M'"},
      {"--date-order",
       &options.date_order,
       "ORDER",
       "How to read a date such as 03/04/05",
       false,
       {"dmy", "mdy", "ymd"}},
      {"--decimal", &options.decimal, "MARK", "The decimal mark", false, {"point", "comma"}},
      {"--separator",
       &options.separator,
       "NAME",
       "What separates the cells",
       false,
       {"comma", "semicolon", "tab", "space", "bar"}},
  };
  cli::append(all, command_options(options.waveform));
  return all;
}

void require_one_stream(const Options& options) {
  if (!options.stream_by.empty() && options.stream.empty()) {
    throw cli::UsageError("this takes one machine's rows, so --stream-by needs --stream NAME");
  }
}

}  // namespace tailwatch::table
