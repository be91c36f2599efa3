#include "gateway/link.hpp"

#include <poll.h>

#include <algorithm>
#include <utility>

#include "cli/console.hpp"
#include "gateway/clock.hpp"
#include "mqtt/topic.hpp"

namespace tailwatch::gateway {
namespace {

constexpr double first_backoff = 0.1;
constexpr double longest_backoff = 10;

}  // namespace

Link::Link(mqtt::Broker broker, const Messages& messages, const StateFolder& folder, Tally& tally,
           mqtt::Handlers handlers, std::function<bool()> lost)
    : broker_(std::move(broker)),
      messages_(messages),
      folder_(folder),
      tally_(tally),
      handlers_(std::move(handlers)),
      lost_(std::move(lost)),
      remembered_(folder.read_subscriptions()) {}

template <class Call>
bool Link::guarded(const Call& call) {
  try {
    return call();
  } catch (const mqtt::ConnectionError& error) {
    const double now = steady_seconds();
    // A connection that is made and then soon dropped must not be retried ever faster. An event is soon
    // set aside, though, and must not hold up the watching.
    if (lost_() || (connected_since_ != 0 && now - connected_since_ > longest_backoff)) backoff_ = 0;
    backoff_ = std::clamp(2 * backoff_, first_backoff, longest_backoff);
    retry_at_ = now + backoff_ * std::uniform_real_distribution(0.5, 1.0)(jitter_);
    if (std::exchange(last_failure_, error.what()) != error.what()) {
      tally_.fault(Fault::connection,
                   fmt::format("{} {}; trying again", connected_since_ != 0 ? "lost" : "cannot connect to",
                               error.what()));
    }
    connected_since_ = 0;
    connection_.reset();
    return false;
  }
}

void Link::connect() {
  mqtt::Handlers handlers = handlers_;
  handlers.connected = [this](bool session_resumed) {
    connected_since_ = steady_seconds();
    last_failure_.clear();
    unanswered_ = 0;
    broker_.speaks_version5 = broker_.speaks_version5 || connection_->version5();
    if (!session_resumed && !remembered_.empty()) {
      cli::tell(
          "the broker kept no session for this gateway, so what was published meanwhile is not watched");
    }
    if (connection_->qos() == 0)
      cli::tell("the broker has only QoS 0, so a broken connection can lose events");
    handlers_.connected(session_resumed);
    send_subscriptions();
  };
  handlers.subscribed = [this](const std::string& filter, std::string_view refusal) {
    on_subscribed(filter, refusal);
  };
  handlers.published = [this](int id, std::string_view refusal) {
    if (id == farewell_) farewell_ = 0;
    handlers_.published(id, refusal);
  };
  connection_.emplace(broker_, mqtt::Session{messages_.gateway, messages_.presence_topic(), "offline"},
                      std::move(handlers));
}

void Link::subscribe(std::vector<std::string> filters) {
  if (filters == filters_) return;
  filters_ = std::move(filters);
  if (connection() == nullptr) return;
  guarded([&] {
    send_subscriptions();
    return true;
  });
}

void Link::send_subscriptions() {
  std::vector<std::string> held = filters_;
  for (const std::string& old : remembered_) {
    if (std::ranges::find(filters_, old) != filters_.end() || !mqtt::is_filter(old)) continue;
    connection_->unsubscribe(old);
    held.push_back(old);
  }
  remember(held);
  refused_.clear();
  for (const std::string& filter : filters_) connection_->subscribe(filter);
  unanswered_ += filters_.size();
}

void Link::on_subscribed(const std::string& filter, std::string_view refusal) {
  if (!refusal.empty()) {
    refused_.push_back(filter);
    tally_.fault(Fault::subscription,
                 fmt::format("the broker refused the subscription to {}: {}", filter, refusal));
  }
  if (--unanswered_ != 0) return;
  remember(filters_);
  connection_->publish(messages_.presence_topic(), "online", true);
  std::vector<std::string> granted = filters_;
  for (const std::string& refused : refused_) std::erase(granted, refused);
  if (granted.empty()) granted.emplace_back("nothing");
  const std::size_t shown = std::min<std::size_t>(granted.size(), 5);
  cli::tell(printable(fmt::format("connected to {} as {}; subscribed to {}{}", broker_.address.text(),
                                  messages_.gateway, fmt::join(std::span(granted).first(shown), ", "),
                                  shown < granted.size() ? " and more" : "")));
}

void Link::remember(const std::vector<std::string>& filters) {
  if (std::exchange(remembered_, filters) == filters) return;
  try {
    folder_.write_subscriptions(filters);
  } catch (const DataError& error) {
    tally_.fault(Fault::disk, error.what());
  }
}

bool Link::wait(std::chrono::milliseconds longest, int other_fd) {
  return guarded([&] {
    if (!connection_ && steady_seconds() >= retry_at_) connect();
    if (connection_) return connection_->wait(longest, other_fd);
    pollfd other{other_fd, POLLIN, 0};
    return poll(&other, 1, static_cast<int>(longest.count())) > 0;
  });
}

bool Link::receive(int most) {
  return connection_ && guarded([&] { return connection_->receive(most); });
}

void Link::flush() {
  if (!connection_) return;
  guarded([&] {
    connection_->flush();
    return true;
  });
}

mqtt::Connection* Link::connection() {
  return connection_ && connection_->connected() ? &*connection_ : nullptr;
}

void Link::leave() {
  farewell_ = connection() != nullptr ? connection_->publish(messages_.presence_topic(), "offline", true) : 0;
}

}  // namespace tailwatch::gateway
