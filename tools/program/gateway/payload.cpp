#include "gateway/payload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "gateway/housekeeping.hpp"
#include "gateway/names.hpp"
#include "table/json_fields.hpp"
#include "table/line_protocol.hpp"
#include "table/names.hpp"
#include "table/number.hpp"
#include "table/text.hpp"
#include "table/time_text.hpp"

namespace tailwatch::gateway {

/// What a field's name says about it.
struct Role {
  table::Hint time = table::Hint::none;
  std::int64_t time_unit = 0;
  bool incidental = false;
  bool other_moment = false;  ///< A date under this name is not the reading's own: "boot_time".
  bool from_zigbee = false;
};

namespace {

using table::Hint;
using Take = std::function<void(const Reading&)>;

constexpr std::size_t names_remembered = 4096;
constexpr std::int64_t nanoseconds_in_second = 1'000'000'000;

Role role_from_name(std::string_view name) {
  const Hint time = name == "ts" ? Hint::strong : table::time_hint(name);
  const std::int64_t unit = table::time_unit(name);
  const bool bookkeeping = table::counter_hint(name) == Hint::strong ||
                           table::answer_hint(name) == Hint::strong || table::names_identifier(name);
  const bool housekeeping = is_housekeeping_field(name);
  const bool other_moment = std::ranges::any_of(table::words_of(name), [](const std::string& word) {
    return table::is_one_of(
        word, {"boot", "start", "started", "startup", "reset", "restart", "install", "installed", "build",
               "next", "expires", "first", "calibration", "calibrated"});
  });
  return {time, unit != 0 ? unit : nanoseconds_in_second,
          time == Hint::strong || housekeeping || (bookkeeping && !name.empty()),
          other_moment || housekeeping, name == zigbee_mark};
}

bool is_text(const table::Field& field) { return !field.is_number() && !field.text.empty(); }

std::optional<double> number_in(const table::Field& field) {
  return is_text(field) ? table::parse_number(field.text) : field.number;
}

std::optional<double> bare_number(std::string_view payload) {
  if (payload == "true" || payload == "false") return payload == "true" ? 1 : 0;
  return table::parse_number(payload);
}

/// The date or epoch time that a field holds, whatever its name.
Time date_in(table::Field field) {
  field.name = "time";
  return table::time_of(field);
}

/// The time in a field that is known to hold one; a small number counts from some start.
Time known_time(const table::Field& field, std::int64_t unit) {
  if (const Time time = date_in(field)) return time;
  const std::optional<double> count = number_in(field);
  return count ? table::counted_time(*count, unit, Time::Kind::elapsed) : table::parse_time(field.text);
}

/// Calls `read` with each line that is not blank or a comment, and returns the first problem.
template <class Read>
const char* each_line(std::string_view text, const Read& read) {
  const char* first_problem = nullptr;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1);
    const std::string_view line = table::trim(text.substr(0, end + 1));
    text.remove_prefix(end + 1);
    const char* problem = line.empty() || line.starts_with('#') ? nullptr : read(line);
    if (first_problem == nullptr) first_problem = problem;
  }
  return first_problem;
}

}  // namespace

struct PayloadParser::Impl {
  Role role_of(std::string_view name) {
    if (const auto known = roles.find(name); known != roles.end()) return known->second;
    if (roles.size() == names_remembered) roles.clear();
    return roles.emplace(name, role_from_name(name)).first->second;
  }

  /// Most messages have the fields of the one before in the same order, which spares a search.
  const Role& role_at(std::size_t place, std::string_view name) {
    if (place >= last_roles.size()) last_roles.resize(place + 1, {"", role_of("")});
    auto& [last_name, role] = last_roles[place];
    if (last_name != name) {
      last_name = name;
      role = role_of(name);
    }
    return role;
  }

  void add_field(std::string_view name, double value, bool incidental) {
    // Member by member: copying a temporary stalls the processor on its own stores.
    Field& field = fields.emplace_back();
    field.name = name;
    field.value = value;
    field.incidental = incidental;
  }

  /// `skip` bytes are left off each name.
  Reading reading_of(std::span<const table::Field> record, std::size_t skip, const FieldNames& names) {
    fields.clear();
    series.clear();
    Time time;
    int time_rank = 0;
    const auto offer = [&](const Time& found, int rank) {
      if (found && rank > time_rank) {
        time = found;
        time_rank = rank;
      }
    };
    bool from_zigbee = false;
    std::size_t place = 0;
    for (const table::Field& field : record) {
      if (field.tag) continue;
      const std::string_view name = field.name.substr(skip);
      const Role& role = role_at(place++, name);
      from_zigbee = from_zigbee || role.from_zigbee;
      if (!names.stream_by.empty() && name == names.stream_by) {
        series = field.text.empty() && field.is_number() ? fmt::format("{}", field.number)
                                                         : std::string(field.text);
      } else if (!names.time.empty() && name == names.time) {
        offer(known_time(field, role.time_unit), 4);
      } else if (role.time == Hint::none && !is_text(field)) {
        add_field(name, field.number, role.incidental);
      } else if (const Time date = role.time == Hint::none ? Time{} : date_in(field)) {
        if (!role.other_moment) offer(date, role.time == Hint::strong ? 3 : 2);
      } else {
        if (role.time == Hint::strong) offer(known_time(field, role.time_unit), 1);
        if (const auto value = number_in(field)) add_field(name, *value, role.incidental);
      }
    }
    if (from_zigbee) mark_zigbee_housekeeping(fields);
    return {fields, time, series};
  }

  /// An array of objects with different times, or that name their streams, is a batch of readings; any other
  /// is one reading.
  bool take_batch(std::span<const table::Field> record, const FieldNames& names, const Take& take) {
    std::vector<std::pair<std::span<const table::Field>, std::size_t>> items;
    while (!record.empty()) {
      const std::string_view index = record[0].name.substr(0, record[0].name.find('.') + 1);
      if (index.empty()) return false;
      const auto end =
          std::ranges::find_if(record, [&](const auto& field) { return !field.name.starts_with(index); });
      items.emplace_back(std::span(record.begin(), end), index.size());
      record = {end, record.end()};
    }
    if (items.empty()) return true;
    const Time first = reading_of(items.front().first, items.front().second, names).time;
    const Reading last = reading_of(items.back().first, items.back().second, names);
    const bool timed = first && (items.size() == 1 || first.nanoseconds != last.time.nanoseconds);
    if (!timed && last.series.empty()) return false;
    for (const auto& [item, skip] : items) take(reading_of(item, skip, names));
    return true;
  }

  const char* take_json(std::string_view text, const FieldNames& names, const Take& take) {
    if (const char* problem = json.parse(text, parsed)) return problem;
    const auto record = parsed.all();
    if (!text.starts_with('[') || !take_batch(record, names, take)) take(reading_of(record, 0, names));
    return nullptr;
  }

  const char* take_line(std::string_view line, const FieldNames& names, const Take& take) {
    if (const char* problem = lines.parse(line, parsed)) return problem;
    const auto record = parsed.all();
    // Tags may come in any order.
    tags.assign(record.begin() + 1, std::ranges::find(record, false, &table::Field::tag));
    std::ranges::sort(tags, {}, &table::Field::name);
    Reading reading = reading_of(record, 0, names);
    series.insert(0, series.empty() ? "" : ",").insert(0, record[0].text);
    for (const table::Field& tag : tags) series.append(",").append(tag.name).append("=").append(tag.text);
    reading.series = series;
    take(reading);
    return nullptr;
  }

  table::JsonParser json;
  table::LineProtocolParser lines;
  table::Fields parsed;
  std::vector<Field> fields;
  std::vector<table::Field> tags;
  std::string series;
  ByName<Role> roles;
  std::vector<std::pair<std::string, Role>> last_roles;
};

PayloadParser::PayloadParser() : impl_(std::make_unique<Impl>()) {}
PayloadParser::~PayloadParser() = default;

bool PayloadParser::is_json(std::string_view payload) {
  payload = table::trim(payload);
  return payload.starts_with('{') || payload.starts_with('[');
}

bool PayloadParser::is_incidental(std::string_view name) { return impl_->role_of(name).incidental; }

std::string PayloadParser::parse(std::string_view payload, const FieldNames& names, const Take& take) {
  // Firmware often sends the zero that ends a C string.
  if (payload.ends_with('\0')) payload.remove_suffix(1);
  payload = table::trim(payload);
  const char* problem = nullptr;
  if (is_json(payload)) {
    const auto take_json = [&](std::string_view text) { return impl_->take_json(text, names, take); };
    const std::string_view first_line = table::trim(payload.substr(0, payload.find('\n')));
    const bool json_lines =
        first_line.size() < payload.size() && first_line.ends_with('}') && take_json(first_line) == nullptr;
    problem = json_lines ? each_line(payload.substr(first_line.size()), take_json) : take_json(payload);
  } else if (const std::optional<double> number = bare_number(payload)) {
    const Field field{"", *number};
    take({{&field, 1}, {}, ""});
  } else if (payload.find('=') != std::string_view::npos) {
    problem = each_line(payload, [&](std::string_view line) { return impl_->take_line(line, names, take); });
    if (problem != nullptr) return std::string("as line protocol, ") + problem;
  } else if (!payload.empty()) {
    problem = "it is not JSON, line protocol or a number";
  }
  return problem != nullptr ? problem : "";
}

}  // namespace tailwatch::gateway
