#include "gateway/metrics.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <span>

#include "tailwatch/detector/words.hpp"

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

/// A channel's name may be any bytes. Its JSON form is UTF-8 with no control characters.
std::string as_utf8(const std::string& name) {
  return nlohmann::json::parse(detector::json_line(printable(name))).get<std::string>();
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
  void labelled(std::string_view labels, double value) {
    text += fmt::format("tailwatch_{}{{{}}} {}\n", name_, labels, value);
  }
  void by_reason(std::span<const std::string_view> reasons, std::span<const Tally::Count> counts) {
    for (std::size_t i = 0; i < reasons.size(); ++i) labelled("reason", reasons[i], counts[i].total);
  }

  std::string text;

 private:
  std::string_view name_;
};

void add_health(MetricsText& page, const Streams& streams) {
  std::vector<const Stream*> departed;
  page.family("stream_health", "100 while a stream is as it was learnt, and falling as it departs.");
  for (const auto& [name, stream] : streams.all()) {
    const Monitor& monitor = stream.detector().monitor();
    if (monitor.phase() == Phase::warming_up) continue;
    const double health = detector::rounded_health(monitor.health());
    page.labelled(fmt::format(R"(stream="{}")", label_value(name)), health);
    if (health < 100) departed.push_back(&stream);
  }
  // Healthy channels get no series of their own: a fleet's would burden the server and say nothing.
  page.family("channel_health", "The same for each channel that is under 100.");
  for (const Stream* stream : departed) {
    for (std::size_t c = 0; const std::string& channel : stream->detector().channels()) {
      const double health = detector::rounded_health(stream->detector().monitor().health(c++));
      if (health == 100) continue;
      page.labelled(fmt::format(R"(stream="{}",channel="{}")", label_value(stream->name()),
                                label_value(as_utf8(channel))),
                    health);
    }
  }
}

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
  page.family("stream_alarm", "1 for each stream that is in alarm.");
  for (const auto& [name, stream] : streams.all()) {
    if (stream.in_alarm()) page.labelled("stream", name, 1);
  }
  page.family("stream_silent", "1 for each stream that has stopped sending.");
  for (const auto name : names[static_cast<std::size_t>(Condition::silent)]) page.labelled("stream", name, 1);
  add_health(page, streams);
  return std::move(page.text);
}

}  // namespace tailwatch::gateway
