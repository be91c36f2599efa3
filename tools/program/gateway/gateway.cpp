#include "gateway/gateway.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <utility>

#include "cli/console.hpp"
#include "cli/duration.hpp"
#include "cli/stop.hpp"
#include "gateway/announcer.hpp"
#include "gateway/checkpoints.hpp"
#include "gateway/clock.hpp"
#include "gateway/link.hpp"
#include "gateway/metrics.hpp"
#include "gateway/metrics_server.hpp"
#include "gateway/outbox.hpp"
#include "gateway/receipts.hpp"
#include "gateway/requests.hpp"
#include "mqtt/topic.hpp"

namespace tailwatch::gateway {
namespace {

using namespace std::chrono_literals;

constexpr int messages_per_commit = 128;
constexpr std::size_t bytes_per_commit = 1U << 20;
constexpr double seconds_to_drain = 3;
constexpr double seconds_to_leave = 1;

std::atomic<bool> reload_requested{false};

/// True once in each `period`.
class Metronome {
 public:
  explicit Metronome(double period) : period_(period) {}
  bool ticks(double now) {
    if (now < next_) return false;
    next_ = now + period_;
    return true;
  }

 private:
  double period_;
  double next_ = 0;
};

class Gateway {
 public:
  explicit Gateway(Config config);

  void recover();
  /// One round: receive, journal, and only then acknowledge and publish. True if no more was waiting.
  bool turn(std::chrono::milliseconds longest_wait);
  void reload(const std::function<Config()>& read_config);
  void stop();

 private:
  void emit(Outgoing message);
  void on_message(const mqtt::Message& message);
  void carry_over();
  void keep_time(double now, bool drained);
  void load_streams();
  void subscribe();
  void print(std::string_view text);

  Config config_;
  Tally tally_;
  StateFolder folder_{config_.state};
  Requests requests_{config_.state};
  Messages messages_{config_.prefix, config_.name.empty() ? folder_.gateway_name() : config_.name,
                     config_.discovery};
  Journal journal_{folder_.journal(), tally_};
  Outbox outbox_{journal_, tally_, config_.max_queue};
  Receipts receipts_;
  Surroundings around_{messages_, tally_, [this](Outgoing message) { emit(std::move(message)); }, nullptr,
                       static_cast<std::int64_t>(config_.max_channels)};
  Streams streams_{config_, around_};
  Announcer announcer_{streams_, messages_, tally_};
  Checkpoints checkpoints_{
      streams_, journal_, folder_, tally_, config_.checkpoint_every, [this] { carry_over(); }};
  Link link_;
  std::optional<MetricsServer> metrics_;
  Metronome joins_{0.02};
  Metronome seconds_{1};
  cli::Output output_;
};

Gateway::Gateway(Config config)
    : config_(std::move(config)),
      link_(
          config_.broker, messages_, folder_, tally_,
          {.connected =
               [this](bool session_resumed) {
                 receipts_.on_connect(session_resumed);
                 announcer_.on_connect();
               },
           .message = [this](const mqtt::Message& message) { on_message(message); },
           .published =
               [this](int id, std::string_view refusal) {
                 outbox_.on_published(id, refusal);
                 announcer_.on_published(id, refusal);
               },
           .echoed =
               [this] { journal_.add({.kind = Record::Kind::confirmed, .number = receipts_.on_answer()}); }},
          [this] { return outbox_.on_disconnect(); }) {
  if (config_.metrics) {
    metrics_.emplace(*config_.metrics, config_.metrics_ports, [this] {
      return metrics_page(tally_, streams_, {link_.connection() != nullptr, outbox_.size(), journal_.size()});
    });
    cli::tell(fmt::format("metrics are at http://{}/metrics", metrics_->address().text()));
  }
  subscribe();
}

void Gateway::subscribe() {
  std::vector<std::string> filters = mqtt::without_overlap(streams_.rules().filters());
  if (config_.commands) {
    // Unless a wider filter brings them already. Merging would widen a filter that only crosses theirs.
    const auto covers = [&](const std::string& filter) {
      return mqtt::without_overlap({filter, messages_.command_filter()}) == std::vector{filter};
    };
    if (std::ranges::none_of(filters, covers)) filters.push_back(messages_.command_filter());
  }
  link_.subscribe(std::move(filters));
}

void Gateway::load_streams() {
  folder_.load([this](const wire::StateFile& state, const std::string& file) { streams_.adopt(state, file); },
               tally_);
}

void Gateway::recover() {
  // Events come first, so that the replay below can tell which of those it raises are new.
  journal_.read([this](const Record& record) {
    outbox_.recover(record);
    if (record.kind == Record::Kind::receipts) receipts_.restore(record.payload);
    if (record.kind == Record::Kind::confirmed) receipts_.keep_last(static_cast<std::size_t>(record.number));
    if (record.kind == Record::Kind::message) {
      receipts_.note_used({record.topic.data(), record.payload, record.id, false});
    }
  });
  load_streams();
  journal_.read([this](const Record& record) {
    using enum Record::Kind;
    if (record.kind == message || record.kind == timeout || record.kind == acknowledged)
      streams_.apply(record);
  });
  outbox_.end_recovery();
  if (!streams_.all().empty() || outbox_.size() != 0) {
    cli::tell(fmt::format("resumed {} streams, with {} samples from the journal and {} events to deliver",
                          streams_.all().size(), std::exchange(tally_.samples, 0), outbox_.size()));
  }
  if (!config_.json && cli::Output::is_terminal()) {
    around_.show = [this](const detector::NamedEvent& event) { print(detector::to_text(event)); };
  }
  checkpoints_.step(steady_seconds());
}

void Gateway::print(std::string_view text) {
  output_.write(text);
  if (!text.ends_with('\n')) output_.write("\n");
}

void Gateway::emit(Outgoing message) {
  const bool is_event = !message.retain;
  const std::string line = is_event && config_.json ? message.payload : "";
  if (!outbox_.add(std::move(message)) || !is_event) return;
  ++tally_.events;
  if (config_.json) print(line);
}

void Gateway::carry_over() {
  journal_.add({.kind = Record::Kind::receipts, .payload = receipts_.save()});
  outbox_.carry_over();
}

void Gateway::on_message(const mqtt::Message& message) {
  ++tally_.messages;
  // A broker sets the flag only on a copy that it kept, never on a message as it happens.
  if (message.retained) return tally_.skip(Skip::retained);
  if (receipts_.is_repeat(message)) return tally_.skip(Skip::redelivered);
  const Record record{Record::Kind::message, message.id,    streams_.next_position(),
                      wall_nanoseconds(),    message.topic, message.payload};
  if (!streams_.apply(record)) return;
  receipts_.note_used(message);
  journal_.add(record);
  if (journal_.uncommitted() > bytes_per_commit) journal_.commit();
}

void Gateway::keep_time(double now, bool drained) {
  // While messages wait unread, or cannot come, a sample's other topics may yet be among them.
  const bool listening = drained && link_.connection() != nullptr;
  if (listening && now - link_.connected_since() > 1 && joins_.ticks(now))
    streams_.finish_overdue(now, journal_);
  if (!seconds_.ticks(now)) return;
  if (link_.connection() != nullptr) streams_.check_silence(now, link_.connected_since());
  if (streams_.refresh_models()) checkpoints_.request();
  if (metrics_) metrics_->serve();
  try {
    requests_.serve([this](const std::string& stream) { return streams_.acknowledge(stream, journal_); });
  } catch (const std::runtime_error& error) {
    tally_.fault(Fault::state, fmt::format("cannot answer a request: {}", error.what()));
  }
}

bool Gateway::turn(std::chrono::milliseconds longest_wait) {
  if (checkpoints_.running()) longest_wait = std::min(longest_wait, 2ms);
  if (link_.wait(longest_wait, metrics_ ? metrics_->descriptor() : -1)) metrics_->serve();
  const bool drained = link_.receive(messages_per_commit);
  const double now = steady_seconds();
  keep_time(now, drained);
  journal_.commit();
  if (mqtt::Connection* connection = link_.connection()) {
    outbox_.send(*connection);
    announcer_.send(*connection);
    if (receipts_.should_ask()) connection->echo(messages_.presence_topic());
  }
  link_.flush();
  output_.flush();
  checkpoints_.step(now);
  return drained;
}

void Gateway::reload(const std::function<Config()>& read_config) {
  try {
    const Config fresh = read_config();
    Rulebook rules(fresh.rules);
    if (!streams_.covered_by(rules) && !checkpoints_.save_all())
      throw DataError("the streams to let go of cannot be saved");
    streams_.replace_rules(std::move(rules));
    if (fresh.fixed_at_start() != config_.fixed_at_start()) {
      cli::tell("only the settings of streams are reloaded; the other changes need a restart");
    }
    load_streams();
    subscribe();
    checkpoints_.request();
    cli::tell(fmt::format("reloaded; watching {} streams", streams_.all().size()));
  } catch (const std::runtime_error& error) {
    tally_.fault(Fault::reload, fmt::format("cannot reload: {}", error.what()));
  }
}

void Gateway::stop() {
  cli::tell("stopping");
  const auto turn_until = [this](double seconds, const auto& done) {
    const double deadline = steady_seconds() + seconds;
    while (link_.connection() != nullptr && steady_seconds() < deadline) {
      if (turn(5ms) && done()) return;
    }
  };
  turn_until(seconds_to_drain, [this] { return !outbox_.busy() && !announcer_.busy(); });
  link_.leave();
  turn_until(seconds_to_leave, [this] { return link_.gone() && !outbox_.busy(); });
  // Without the broker's answer the connection is dropped instead, and the will says the same.
  if (link_.connection() != nullptr && link_.gone()) link_.connection()->close();
  if (!checkpoints_.save_all()) {
    throw DataError(fmt::format(
        "stopped without a last checkpoint; the next start goes on from what {} held before writes failed",
        config_.state));
  }
  cli::tell(fmt::format("stopped; saved {} streams and {} undelivered events", streams_.all().size(),
                        outbox_.size()));
}

void describe_rates(const Config& config) {
  for (const Rule& rule : std::span(config.rules).first(std::min<std::size_t>(config.rules.size(), 10))) {
    const Settings& settings = rule.settings;
    const std::string rate = settings.false_alarm_rate > 0
                                 ? fmt::format("{:.0f} samples", 1 / settings.false_alarm_rate)
                                 : describe_duration(settings.false_alarm_every);
    cli::tell(printable(
        fmt::format("{}: each healthy stream raises a false alarm about once in {}; events go to {}/events/",
                    fmt::join(rule.filters, ", "), rate, config.prefix)));
    if (std::ranges::any_of(rule.filters, [](const std::string& filter) { return filter.ends_with('*'); }))
      cli::tell("MQTT takes * as a plain character; its wildcards are + for one level and # for the rest");
  }
}

}  // namespace

void run_gateway(const std::function<Config()>& read_config) {
  Config config = read_config();
  cli::stop_on_signals();
  std::signal(SIGHUP, [](int) { reload_requested = true; });
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then one more full disk.
  describe_rates(config);
  Gateway gateway(std::move(config));
  gateway.recover();
  while (!cli::stop_requested()) {
    gateway.turn(50ms);
    if (reload_requested.exchange(false)) gateway.reload(read_config);
  }
  gateway.stop();
}

}  // namespace tailwatch::gateway
