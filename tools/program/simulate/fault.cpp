#include "simulate/fault.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "cli/duration.hpp"
#include "table/number.hpp"

namespace tailwatch::simulate {
namespace {

constexpr std::array<std::string_view, 7> sensor_faults{"spike",       "shift", "drift",  "noise",
                                                        "oscillation", "stuck", "dropout"};

class FaultText {
 public:
  FaultText(const std::string& text, const Scenario::Traits& traits, std::uint64_t rows, bool timed)
      : text_(text),
        traits_(traits),
        timed_(timed),
        rows_(static_cast<double>(rows > 0 ? rows : traits.rows)) {
    const std::vector<std::string> parts = split(text, ',');
    kind_ = parts[0];
    for (const std::string& part : std::span(parts).subspan(1)) {
      const std::size_t equals = part.find('=');
      if (equals == part.npos) refuse(fmt::format("'{}' is not like at=500", part));
      settings_[part.substr(0, equals)] = part.substr(equals + 1);
    }
  }

  std::vector<Fault> faults() {
    Fault fault = of_kind();
    const bool of_machine = fault.kind == Fault::Kind::ailment, spike = fault.kind == Fault::Kind::spike;
    if (!of_machine) fault.channels = channels(take("channel", "1"));
    fault.absolute = !of_machine && settings_.contains("by");
    const std::vector<std::string> sizes = split(take(fault.absolute ? "by" : "size", of_machine ? "1"
                                                                                      : spike    ? "10"
                                                                                                 : "5"),
                                                 ':');
    fault.start = extent(take("at", "50%"), 1);
    fault.length = extent(take("for", of_machine ? traits_.ailment_length : spike ? "1" : "100"), 0);
    if (!fault.length.in_seconds) fault.length.amount = std::max(1.0, fault.length.amount);

    // Unless told how far apart, several sizes share what is left of the stream.
    Extent apart{std::floor((rows_ - fault.start.amount) / static_cast<double>(sizes.size()))};
    if (settings_.contains("every")) apart = extent(take("every", ""), 0);
    if (sizes.size() > 1 && apart.in_seconds != fault.start.in_seconds) {
      refuse("give 'at' and 'every' both as durations, or both in rows");
    }
    if (!settings_.empty()) refuse(fmt::format("{} takes no '{}'", kind_, settings_.begin()->first));

    std::vector<Fault> faults;
    for (const std::string& size : sizes) {
      fault.size = number(size);
      if (of_machine && fault.size < 0) refuse("its size cannot be negative");
      if (!fault.start.in_seconds && fault.start.amount >= rows_ && traits_.ends) {
        refuse(fmt::format("there are only {} rows", rows_));
      }
      faults.push_back(fault);
      fault.start.amount += apart.amount;
    }
    return faults;
  }

 private:
  static std::vector<std::string> split(const std::string& text, char mark) {
    std::vector<std::string> parts;
    for (std::size_t from = 0, to = 0; to != text.npos; from = to + 1) {
      to = text.find(mark, from);
      parts.push_back(text.substr(from, to - from));
    }
    return parts;
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    throw cli::UsageError(fmt::format("--fault {}: {}", text_, reason));
  }

  std::string take(const std::string& key, const std::string& otherwise) {
    auto found = settings_.extract(key);
    return found ? found.mapped() : otherwise;
  }

  [[nodiscard]] double number(std::string_view text) const {
    const double value = table::parse_number(text).value_or(NAN);
    if (!std::isfinite(value)) refuse(fmt::format("'{}' is not a number", text));
    return value;
  }

  /// A plain number counts rows from `first`.
  [[nodiscard]] Extent extent(std::string_view text, double first) const {
    const bool share = text.ends_with('%');
    if (!share && !table::parse_number(text)) {
      if (!timed_) refuse("the stream has no times, so count in rows or give --period");
      return {cli::parse_duration(text, "--fault"), true};
    }
    const double rows = share ? rows_ * number(text.substr(0, text.size() - 1)) / 100 : number(text) - first;
    if (rows < 0) refuse(fmt::format("'{}' is before the first row", text));
    return {std::round(rows)};
  }

  [[nodiscard]] Fault of_kind() const {
    Fault fault;
    fault.name = kind_;
    fault.kind = static_cast<Fault::Kind>(std::ranges::find(sensor_faults, kind_) - sensor_faults.begin());
    fault.ailment =
        static_cast<std::size_t>(std::ranges::find(traits_.ailments, kind_) - traits_.ailments.begin());
    if (fault.kind == Fault::Kind::ailment && fault.ailment == traits_.ailments.size()) {
      refuse(fmt::format("the kinds are {}{}{}", fmt::join(sensor_faults, ", "),
                         traits_.ailments.empty() ? "" : ", ", fmt::join(traits_.ailments, ", ")));
    }
    return fault;
  }

  /// By name, or by number from 1.
  [[nodiscard]] std::optional<std::size_t> channel(const std::string& name) const {
    const auto& all = traits_.channels;
    auto found = std::ranges::find(all, name, &Channel::name);
    for (std::size_t i = 0; found == all.end() && i < all.size(); ++i) {
      if (name == std::to_string(i + 1)) return i;
    }
    return found == all.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - all.begin()));
  }

  [[nodiscard]] std::vector<std::size_t> channels(const std::string& names) const {
    if (const auto whole = channel(names)) return {*whole};
    std::vector<std::size_t> places;
    for (const std::string& name : split(names, '+')) {
      const std::optional<std::size_t> place = channel(name);
      if (!place)
        refuse(fmt::format("there is no channel '{}'; the first is '{}'", name, traits_.channels[0].name));
      places.push_back(*place);
    }
    return places;
  }

  const std::string& text_;
  const Scenario::Traits& traits_;
  bool timed_;
  double rows_;
  std::string kind_;
  std::map<std::string, std::string> settings_;
};

}  // namespace

std::vector<Fault> parse_faults(const std::string& text, const Scenario::Traits& traits, std::uint64_t rows,
                                bool timed) {
  return FaultText(text, traits, rows, timed).faults();
}

}  // namespace tailwatch::simulate
