#include "gateway/tally.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "gateway/clock.hpp"

namespace tailwatch::gateway {
namespace {

constexpr int reports_a_minute = 10;
constexpr std::size_t topics_remembered = 10000;

bool count_and_allow(Tally::Count& count) {
  ++count.total;
  if (const double now = steady_seconds(); now >= count.renewal) {
    count.renewal = now + 60;
    count.allowance = reports_a_minute;
  }
  return count.allowance > 0;
}

void report_counted(Tally::Count& count, std::string_view text) {
  const bool last = --count.allowance == 0;
  cli::tell(printable(text) +
            (last ? fmt::format(" ({} of this kind so far; the next minute's are only counted)", count.total)
                  : ""));
}

std::string first_few(std::span<const std::string> names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 12);
  return fmt::format("{}{}", fmt::join(names.first(shown), ", "),
                     shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
}

}  // namespace

void Tally::refuse(Refusal refusal, std::string_view topic, std::string_view why) {
  Count& count = refusals[static_cast<std::size_t>(refusal)];
  if (reported_.size() >= topics_remembered) reported_.clear();
  if (count_and_allow(count) &&
      reported_.insert(std::hash<std::string_view>()(topic) + static_cast<std::size_t>(refusal)).second) {
    report_counted(count, fmt::format("refused on {}: {}", topic.substr(0, 200), why.substr(0, 400)));
  }
}

void Tally::fault(Fault fault, std::string_view what) {
  Count& count = faults[static_cast<std::size_t>(fault)];
  if (count_and_allow(count)) report_counted(count, what);
}

void Tally::introduce(std::string_view stream, std::span<const std::string> channels,
                      std::span<const std::string> left_out) {
  if (!count_and_allow(introductions_)) return;
  report_counted(introductions_, fmt::format("new stream {}: watching {}{}{}", stream, first_few(channels),
                                             left_out.empty() ? "" : "; left out: ", first_few(left_out)));
}

}  // namespace tailwatch::gateway
