#include "table/names.hpp"

#include "table/text.hpp"

namespace tailwatch::table {
namespace {

std::string run_together(std::string_view name) {
  std::string all;
  for (const std::string& word : words_of(name)) all += word;
  return all;
}

std::int64_t unit_of_word(std::string_view word) {
  if (is_one_of(word, {"ns", "nanos", "nanoseconds"})) return 1;
  if (is_one_of(word, {"us", "\u00b5s", "\u03bcs", "usec", "micros", "microseconds"})) return 1000;
  if (is_one_of(word, {"ms", "msec", "millis", "milliseconds"})) return 1'000'000;
  if (is_one_of(word, {"s", "sec", "secs", "second", "seconds"})) return 1'000'000'000;
  if (is_one_of(word, {"min", "mins", "minutes"})) return 60'000'000'000;
  if (is_one_of(word, {"h", "hr", "hrs", "hours"})) return 3'600'000'000'000;
  return is_one_of(word, {"d", "days"}) ? 86'400'000'000'000 : 0;
}

bool is_time_word(std::string_view word) {
  return is_one_of(word, {"time",         "timestamp",    "datetime",    "date",    "epoch",       "unixtime",
                          "millis",       "micros",       "zeit",        "uhrzeit", "zeitstempel", "datum",
                          "fecha",        "hora",         "tiempo",      "heure",   "horodatage",  "tijd",
                          "\u65f6\u95f4", "\u6642\u523b", "\u65e5\u6642"});
}

bool qualifies_time(std::string_view word) {
  return is_digit(word.front()) || unit_of_word(word) != 0 ||
         is_one_of(word, {"stamp", "unix", "utc", "gmt", "local", "iso", "elapsed", "relative", "rel", "in",
                          "and"});
}

}  // namespace

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  char before = ' ';
  const auto in_word = [](char c) { return is_letter(c) || is_digit(c) || (c & 0x80) != 0; };
  for (const char c : name) {
    if (in_word(c)) {
      if (!in_word(before) || (before >= 'a' && before <= 'z' && c != lower(c))) words.emplace_back();
      words.back() += lower(c);
    }
    before = c;
  }
  return words;
}

Hint time_hint(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  if (words.empty()) return Hint::none;
  const auto is_plain = [](const std::string& word) { return is_time_word(word) || qualifies_time(word); };
  if (std::ranges::any_of(words, is_time_word)) {
    // "time_1" and "time_max" are more likely measured durations.
    const bool numbered = words.size() == 2 && is_digit(words[1].front());
    return std::ranges::all_of(words, is_plain) && !numbered ? Hint::strong : Hint::weak;
  }
  const bool short_form =
      is_one_of(words.front(), {"t", "ts", "tst", "uptime", "elapsed", "unix", "utc", "clock"}) ||
      (words.front().size() > 1 && unit_of_word(words.front()) != 0);
  if (short_form && std::all_of(words.begin() + 1, words.end(), qualifies_time)) return Hint::weak;
  return is_one_of(words.back(), {"at", "ts", "changed", "updated", "created", "seen"}) ? Hint::weak
                                                                                        : Hint::none;
}

std::int64_t time_unit(std::string_view name) {
  for (const std::string& word : words_of(name)) {
    if (const std::int64_t unit = unit_of_word(word)) return unit;
  }
  return 0;
}

Hint counter_hint(std::string_view name) {
  const std::string all = run_together(name);
  if (is_one_of(all,
                {"",          "index",        "idx",         "row",      "rowno",          "rownum",
                 "rownumber", "record",       "recordno",    "recno",    "recnum",         "recordnumber",
                 "unnamed0",  "seq",          "seqno",       "sequence", "sequencenumber", "nr",
                 "sampleno",  "samplenumber", "sampleindex", "lineno",   "linenumber",     "lfdnr"})) {
    return Hint::strong;
  }
  return is_one_of(all,
                   {"n",       "i",      "no",          "num",           "number",      "sample", "samples",
                    "line",    "count",  "counter",     "cnt",           "step",        "cycle",  "scan",
                    "frame",   "packet", "iteration",   "iter",          "tick",        "entry",  "point",
                    "reading", "obs",    "observation", "packetcounter", "samplecount", "fcnt"})
             ? Hint::weak
             : Hint::none;
}

bool names_calendar_part(std::string_view name) {
  return is_one_of(run_together(name),
                   {"year", "month", "day", "hour", "minute", "weekday", "doy", "dayofyear"});
}

bool names_identifier(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  // "Id" is a motor's direct-axis current.
  return (!words.empty() && words.back() == "id" && name != "Id") ||
         is_one_of(run_together(name), {"serialno", "serialnumber", "deviceid", "sensorid", "nodeid"});
}

bool names_machine(std::string_view name) {
  std::string all = run_together(name);
  if (all == "id") return name != "Id";
  for (const std::string_view ending : {"id", "name"}) {
    if (all.ends_with(ending)) all.resize(all.size() - ending.size());
  }
  return is_one_of(
      all, {"machine", "device", "dev", "deveui", "node", "station", "host", "asset", "equipment", "sensor",
            "logger", "meter", "topic", "mac", "serialno", "serialnumber"});
}

Hint answer_hint(std::string_view name) {
  const std::string all = run_together(name);
  if (is_one_of(all, {"label", "truth"})) return Hint::strong;
  return is_one_of(all, {"labels", "anomaly", "isanomaly", "changepoint"}) ? Hint::weak : Hint::none;
}

bool names_series(std::string_view name) {
  return is_one_of(run_together(name),
                   {"name",   "field",    "entityid",   "entity",   "series",    "metric",      "metricname",
                    "sensor", "sensorid", "sensorname", "variable", "parameter", "tag",         "tagname",
                    "topic",  "channel",  "signal",     "key",      "item",      "statisticid", "feed"});
}

bool names_value(std::string_view name) {
  return is_one_of(run_together(name),
                   {"value", "val", "values", "state", "reading", "payload", "wert", "valor", "valeur"});
}

bool names_remark(std::string_view name) {
  return is_one_of(run_together(name), {"unit", "units", "uom", "unitofmeasurement", "quality", "status",
                                        "flag", "flags", "comment", "note", "notes", "description",
                                        "friendlyname", "result", "table", "qos", "retain"});
}

}  // namespace tailwatch::table
