#include <fmt/format.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "session/session.hpp"
#include "tailwatch/detector/event_text.hpp"
#include "tailwatch/detector/line_protocol.hpp"
#include "tailwatch/detector/words.hpp"

namespace tailwatch::commands {
namespace {

struct WatchOptions {
  session::SessionOptions session;
  bool json = false;
  std::string format;
  bool notices = false;
  bool acknowledge = false;
};

class Watch {
 public:
  explicit Watch(const WatchOptions& options) : options_(options), session_(options.session, output_) {
    format_ = options.json                 ? "json"
              : !options.format.empty()    ? options.format
              : cli::Output::is_terminal() ? "text"
                                           : "json";
    session_.show_status = [this] { show_status(); };
  }

  void run() {
    bool announced = false;
    while (const table::Row* row = session_.next()) {
      detector::Detector& detector = session_.detector_for(*row);
      if (rows_++ == 0) begin(detector);
      const Verdict verdict = detector.push(row->values, row->time, row->window);
      if (detector.gap() > 0) tell_of_gap(detector, row->stream);
      if (verdict.event != EventKind::none || detector.found())
        print(detector::last_event(detector, row->stream));
      // By then the rows' own times have settled the sample period.
      if (!announced && verdict.phase != Phase::warming_up && rows_ > 16) {
        announced = true;
        const Monitor& monitor = detector.monitor();
        tell(detector::describe_rate(monitor.false_alarm_rate(), detector.sample_period(),
                                     monitor.calibration_samples()));
      }
    }
    session_.finish();
    tell(summary() + ".");
    const auto& detectors = session_.detectors();
    if (session_.reader().waveforms() && options_.session.state.empty() && !detectors.empty() &&
        detectors.begin()->second.monitor().phase() == Phase::warming_up) {
      tell(
          "The recording is too short to judge by itself: give a --model, which 'fit' makes from a few "
          "healthy seconds.");
    }
  }

 private:
  void begin(detector::Detector& detector) {
    if (options_.acknowledge) detector.monitor().acknowledge();
    if (detector.monitor().phase() != Phase::warming_up) return;
    const std::size_t channels = detector.channels().size();
    const auto& waveforms = session_.reader().waveforms();
    tell(fmt::format(
        "Warming up on {}: with no model, only a gross value alarms in the first {} {}s.",
        waveforms ? waveforms->summary() : fmt::format("{} channel{}", channels, channels == 1 ? "" : "s"),
        Monitor::warm_up_samples, session_.reader().row_noun()));
  }

  /// Keeps messages in order with the events when both go to one terminal.
  void tell(std::string_view message) {
    output_.flush();
    cli::tell(message);
  }

  void tell_of_gap(const detector::Detector& detector, std::string_view stream) {
    constexpr std::uint64_t most_told = 10;
    if (++gaps_ > most_told) return;
    tell(fmt::format("{} (row {}){}  nothing was watched in the {} before this row",
                     to_string(detector.last_time()), detector.row(),
                     stream.empty() ? "" : fmt::format(" [{}]", printable(stream)),
                     describe_duration(detector.gap())));
  }

  void print(const detector::NamedEvent& named) {
    episodes_ += named.event.kind == EventKind::open ? 1 : 0;
    if (named.event.episode == 0 && !options_.notices) return tell(detector::to_text(named));
    output_.write(format_ == "text"   ? detector::to_text(named)
                  : format_ == "line" ? detector::to_line_protocol(named)
                                      : detector::json_line(detector::to_json(named)));
    output_.write("\n");
    if (cli::Output::is_terminal()) output_.flush();
  }

  [[nodiscard]] std::string summary() const {
    std::size_t alarmed = 0;
    std::size_t warming = 0;
    for (const auto& [name, detector] : session_.detectors()) {
      alarmed += detector.monitor().phase() == Phase::alarm ? 1U : 0U;
      warming += detector.monitor().phase() == Phase::warming_up ? 1U : 0U;
    }
    std::string text = fmt::format("{} {}s, {} episode{}", fmt::group_digits(rows_),
                                   session_.reader().row_noun(), episodes_, episodes_ == 1 ? "" : "s");
    if (gaps_ != 0) text += fmt::format(", {} gap{}", gaps_, gaps_ == 1 ? "" : "s");
    const bool many = session_.detectors().size() > 1;
    if (alarmed != 0) text += many ? fmt::format(", {} streams in alarm", alarmed) : ", still in alarm";
    if (warming != 0) text += many ? fmt::format(", {} streams warming up", warming) : ", still warming up";
    return text;
  }

  void show_status() {
    const auto now = std::chrono::steady_clock::now();
    if (now - shown_ < std::chrono::milliseconds(100)) return;
    shown_ = now;
    const double done = session_.reader().progress();
    cli::show_status(done > 0 ? fmt::format("{:.0f}%: {}", 100 * done, summary()) : "watching: " + summary());
  }

  const WatchOptions& options_;
  cli::Output output_;
  session::Session session_;
  std::string format_;
  std::uint64_t rows_ = 0;
  std::uint64_t episodes_ = 0;
  std::uint64_t gaps_ = 0;
  std::chrono::steady_clock::time_point shown_;
};

}  // namespace

cli::Command watch() {
  const auto options = std::make_shared<WatchOptions>();
  cli::Command command{
      "watch", "Report episodes of extreme behaviour as they happen",
      "  tailwatch watch recording.csv\n"
      "  read-sensors | tailwatch watch - --model pump.twm --state pump.tws --false-alarm-every 30d",
      session::command_options(options->session, true), [options] { Watch(*options).run(); }};
  cli::append(command.options,
              {{"--json", &options->json, "", "Write JSON Lines, even on a terminal"},
               {"--format",
                &options->format,
                "FORMAT",
                "Text (the default on a terminal), JSON Lines, or Influx line protocol",
                false,
                {"text", "json", "line"}},
               {"--notices", &options->notices, "",
                "Write notices, such as ready and drift, among the events, not as messages"},
               {"--acknowledge", &options->acknowledge, "", "Close the episode that --state holds open"}});
  return command;
}

}  // namespace tailwatch::commands
