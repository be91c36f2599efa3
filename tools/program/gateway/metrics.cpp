#include "gateway/metrics.hpp"

#include <fmt/format.h>

#include <span>

namespace tailwatch::gateway {
namespace {

/// Stream names are UTF-8 with no control characters, so only these two need escaping.
std::string label_value(std::string_view stream) {
  std::string escaped;
  for (const char c : stream) {
    if (c == '\\' || c == '"') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

class MetricsText {
 public:
  void family(std::string_view name, std::string_view help) {
    name_ = name;
    text += fmt::format("# HELP tailwatch_{0} {1}\n# TYPE tailwatch_{0} {2}\n", name, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  }
  void single(std::string_view name, std::string_view help, std::uint64_t value) {
    family(name, help);
    text += fmt::format("tailwatch_{} {}\n", name, value);
  }
  void labelled(std::string_view label, std::string_view is, std::uint64_t value) {
    text += fmt::format("tailwatch_{}{{{}=\"{}\"}} {}\n", name_, label, label_value(is), value);
  }
  void by_reason(std::span<const std::string_view> reasons, std::span<const Tally::Count> counts) {
    for (std::size_t i = 0; i < reasons.size(); ++i) labelled("reason", reasons[i], counts[i].total);
  }

  std::string text;

 private:
  std::string_view name_;
};

}  // namespace

std::string metrics_page(const Tally& tally, const Streams& streams, const Gauges& gauges) {
  MetricsText page;
  page.single("connected", "1 while connected to the broker.", gauges.connected ? 1 : 0);
  page.single("messages_total", "Messages received.", tally.messages);
  page.single("samples_total", "Samples given to monitors.", tally.samples);
  page.single("events_total", "Events raised or passed on.", tally.events);
  page.single("queued_events", "Events that the broker has yet to take.", gauges.queued_events);
  page.single("checkpoints_total", "Checkpoints completed.", tally.checkpoints);
  page.single("journal_bytes", "The size of the journal.", gauges.journal_bytes);
  page.family("refused_total", "Input that was unusable or over a limit.");
  page.by_reason(refusal_names, tally.refusals);
  page.family("skipped_total", "Messages that were rightly passed over.");
  page.by_reason(skip_names, tally.skips);
  page.family("faults_total", "Failures of the disk, the broker or a file.");
  page.by_reason(fault_names, tally.faults);

  std::array<std::vector<std::string_view>, condition_names.size()> names;
  for (const auto& [name, stream] : streams.all())
    names[static_cast<std::size_t>(stream.condition())].push_back(name);
  page.family("streams", "Streams, by status.");
  for (std::size_t i = 0; i < names.size(); ++i) page.labelled("status", condition_names[i], names[i].size());
  // Healthy streams get no series of their own: ten thousand would burden the server and say nothing.
  page.family("stream_alarm", "1 for each stream that is in alarm.");
  for (const auto name : names[static_cast<std::size_t>(Condition::alarm)]) page.labelled("stream", name, 1);
  page.family("stream_silent", "1 for each stream that has stopped sending.");
  for (const auto name : names[static_cast<std::size_t>(Condition::silent)]) page.labelled("stream", name, 1);
  return std::move(page.text);
}

}  // namespace tailwatch::gateway
