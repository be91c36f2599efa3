#include "table/series.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"
#include "table/limits.hpp"
#include "table/names.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {
namespace {

/// Whether `name` is `full` with some of its leading keys left out. Which keys vary differs from one export
/// to the next, so a model fitted on one must still find its channels in another.
bool shortens(std::string_view name, const std::vector<std::string>& keys, std::string_view last) {
  if (!name.ends_with(last)) return false;
  name.remove_suffix(last.size());
  for (const std::string& key : keys) {
    if (name.starts_with(key + '.')) name.remove_prefix(key.size() + 1);
  }
  return name.empty();
}

}  // namespace

std::span<Series> SeriesSet::of(const Record& record) {
  const auto is_written = [&](std::size_t place, const std::string& text) {
    return record[place].text == text && !record[place].is_number();
  };
  const bool expected =
      !groups_.empty() && std::ranges::equal(plan_.keys, groups_[expected_group()].written, is_written);
  meet(expected ? expected_group() : find_group(record));
  return of(last_group_);
}

std::size_t SeriesSet::find_group(const Record& record) {
  key_.clear();
  std::string scratch;
  for (const std::size_t place : plan_.keys) key_.append(reading_.text(record, place, scratch)) += '\n';
  const auto [entry, added] = group_of_key_.try_emplace(key_, groups_.size());
  if (added) {
    if (group_of_key_.size() > max_columns || series_.size() > 16 * max_columns ||
        key_.size() > max_name_bytes) {
      throw DataError(fmt::format("{} has more than {} series, or a series name longer than {} bytes",
                                  records_.lines().input().name(), max_columns, max_name_bytes));
    }
    Group& group = groups_.emplace_back();
    for (const std::size_t place : plan_.keys) {
      if (!record[place].is_number()) group.written.emplace_back(record[place].text);
    }
    Series series;
    for (const std::size_t place : plan_.keys)
      series.keys.emplace_back(reading_.text(record, place, scratch));
    for (const std::size_t place : plan_.values) {
      series.place = place;
      series.notation = plan_.notations[place];
      series.notation.doubtful_up_to = 0;
      if (plan_.last_key_is_name) series.notation.unit = unit_after_number(record[place].text);
      series_.push_back(series);
    }
  }
  return entry->second;
}

std::string SeriesSet::name(const Series& series) const { return name(series, varies_); }

std::string SeriesSet::name(const Series& series, const std::vector<bool>& shown) const {
  std::string name;
  for (std::size_t i = 0; i < series.keys.size(); ++i) {
    const bool is_name = plan_.last_key_is_name && i + 1 == series.keys.size();
    if ((is_name || (i < shown.size() && shown[i])) && !series.keys[i].empty()) name += series.keys[i] + '.';
  }
  const std::string& column = records_.columns()[series.place].name;
  const bool column_says_nothing =
      names_value(column) && (plan_.last_key_is_name || plan_.values.size() == 1);
  return column_says_nothing && !name.empty() ? name.substr(0, name.size() - 1) : name + column;
}

void SeriesSet::settle(Series& series) {
  series.settled = true;
  const std::string own = name(series), last = name(series, {});
  const std::vector<std::string>& wanted = options_.channels;
  auto found = std::ranges::find(wanted, own);
  if (found == wanted.end()) {
    found = std::ranges::find_if(wanted, [&](const std::string& each) {
      return shortens(each, series.keys, last) || shortens(each + '.' + last, series.keys, last);
    });
  }
  if (found == wanted.end()) return;
  series.channel = static_cast<std::size_t>(found - wanted.begin());
  const std::string full = name(series, std::vector<bool>(series.keys.size(), true));
  std::string& source = sources_[series.channel];
  if (!source.empty()) {
    throw DataError(
        printable(fmt::format("{}: \"{}\" fits both \"{}\" and \"{}\"; name one, or give --stream-by",
                              records_.lines().input().name(), *found, source, full)));
  }
  source = full;
}

std::vector<std::string> SeriesSet::name_channels(Summary& summary) {
  const std::string& input = records_.lines().input().name();
  varies_.assign(plan_.keys.size(), false);
  for (const Series& series : series_) {
    for (std::size_t i = 0; i < varies_.size(); ++i)
      varies_[i] = varies_[i] || series.keys[i] != series_[0].keys[i];
  }
  std::vector<std::string> channels = options_.channels;
  sources_.resize(channels.size());
  std::string known;
  for (Series& series : series_) {
    if (series.numbers + series.texts == 0) continue;
    series.settled = true;
    if (series.notation.decimal_mark == ',' && options_.decimal.empty())
      series.notation.doubtful_up_to = series.marks.doubtful_up_to();
    if (known.size() < 300) known += (known.empty() ? "" : ", ") + name(series);
    if (!options_.channels.empty()) {
      settle(series);
    } else if (std::ranges::count(options_.ignore, name(series)) +
                   std::ranges::count(options_.ignore, name(series, {})) >
               0) {
      summary.left_out.push_back({name(series), "named by --ignore"});
    } else if (series.numbers < series.texts) {
      summary.left_out.push_back({name(series), "text"});
    } else {
      series.channel = channels.size();
      channels.push_back(name(series));
    }
  }
  for (std::size_t i = 0; i < sources_.size() && records_.lines().finite(); ++i) {
    if (!sources_[i].empty()) continue;
    throw DataError(printable(fmt::format("{} has no series \"{}\"; it has {}", input, channels[i], known)));
  }
  if (channels.empty()) throw DataError(input + " has no series of numbers");
  if (channels.size() > max_columns)
    throw DataError(fmt::format("{} has more than {} series", input, max_columns));
  return channels;
}

}  // namespace tailwatch::table
