#include "table/fields.hpp"

#include "table/names.hpp"
#include "table/number.hpp"
#include "table/time_text.hpp"

namespace tailwatch::table {

void Fields::clear() {
  text_.clear();
  fields_.clear();
  sizes_.clear();
}

void Fields::add(std::string_view name, Cell cell, bool tag) {
  text_.append(name).append(cell.text);
  sizes_.emplace_back(name.size(), cell.text.size());
  fields_.push_back({{{}, cell.number}, {}, tag});
}

std::span<const Field> Fields::all() {
  const char* at = text_.data();
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const auto [name, text] = sizes_[i];
    fields_[i].name = {at, name};
    fields_[i].text = {at + name, text};
    at += name + text;
  }
  return fields_;
}

Time time_of(const Field& field) {
  const double count = field.is_number() ? field.number : parse_number(field.text).value_or(0);
  Time time;
  if (const std::int64_t unit = epoch_unit(count)) {
    time = field.text.empty() ? counted_time(count, unit, Time::Kind::zoned)
                              : counted_time(field.text, unit, Time::Kind::zoned);
  } else if (!field.is_number()) {
    time = parse_time(field.text);
  }
  if (!time || time.kind == Time::Kind::elapsed) return {};
  return field.name == "time" || time_hint(field.name) != Hint::none ? time : Time{};
}

}  // namespace tailwatch::table
