#include "gateway/outbox.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gateway/clock.hpp"

namespace tailwatch::gateway {
namespace {

constexpr std::size_t events_in_flight = 64;
constexpr double seconds_before_retry = 30;

std::uint64_t bytes_of(const Outgoing& message) { return message.topic.size() + message.payload.size(); }

}  // namespace

Outbox::Outbox(Journal& journal, Tally& tally, std::uint64_t most_bytes)
    : journal_(journal), tally_(tally), most_bytes_(most_bytes) {}

void Outbox::recover(const Record& record) {
  if (record.kind == Record::Kind::outgoing) {
    const auto key = static_cast<std::uint64_t>(record.stamp);
    recovered_.insert(key);
    keep(record.number, {std::string(record.topic), std::string(record.payload), record.id == 1, key});
  } else if (record.kind == Record::Kind::delivered) {
    drop(record.number);
  }
}

void Outbox::carry_over() {
  for (const auto& [number, message] : waiting_) write(number, message);
}

void Outbox::keep(std::uint64_t number, Outgoing message) {
  drop(number);
  last_ = std::max(last_, number);
  bytes_ += bytes_of(message);
  waiting_.emplace(number, Waiting{std::move(message)});
}

void Outbox::write(std::uint64_t number, const Outgoing& message) {
  journal_.add({Record::Kind::outgoing, message.retain, number, static_cast<std::int64_t>(message.key),
                message.topic, message.payload});
}

bool Outbox::drop(std::uint64_t number) {
  const auto node = waiting_.extract(number);
  if (node) bytes_ -= bytes_of(node.mapped());
  return !node.empty();
}

void Outbox::finish(std::uint64_t number) {
  if (drop(number)) journal_.add({.kind = Record::Kind::delivered, .number = number});
}

bool Outbox::add(Outgoing message) {
  if (recovered_.contains(message.key)) return false;
  while (!waiting_.empty() && bytes_ + bytes_of(message) > most_bytes_) {
    const auto& [number, oldest] = *waiting_.begin();
    tally_.fault(Fault::queue_full,
                 fmt::format("the queue of events is full; dropped the oldest, for {}", oldest.topic));
    finish(number);
  }
  write(last_ + 1, message);
  keep(last_ + 1, std::move(message));
  return true;
}

void Outbox::retry_later(std::uint64_t number, std::string_view why) {
  const auto found = waiting_.find(number);
  if (found == waiting_.end()) return;
  tally_.fault(Fault::publish, fmt::format("the broker refused an event on {}: {}; it stays in the queue",
                                           found->second.topic, why));
  if (refused_.empty()) retry_at_ = steady_seconds() + seconds_before_retry;
  if (!std::exchange(found->second.refused, true)) refused_.push_back(number);
}

void Outbox::on_refused(std::uint64_t number, std::string_view why) {
  if (const auto found = waiting_.find(number); found != waiting_.end()) barred_.insert(found->second.topic);
  retry_later(number, why);
}

void Outbox::offer(std::uint64_t number, const Outgoing& message, mqtt::Connection& connection) {
  if (const int id = connection.publish(message.topic, message.payload, message.retain); id != 0) {
    in_flight_[id] = number;
  } else {
    retry_later(number, "it takes no such message");
  }
}

void Outbox::send(mqtt::Connection& connection) {
  while (!refused_.empty() && !waiting_.contains(refused_.front())) refused_.pop_front();
  if (!refused_.empty() && steady_seconds() >= retry_at_) {
    retry_at_ = steady_seconds() + seconds_before_retry;
    refused_.push_back(refused_.front());
    refused_.pop_front();
    offer(refused_.back(), waiting_.at(refused_.back()), connection);
  }
  for (auto next = waiting_.upper_bound(sent_);
       next != waiting_.end() && in_flight_.size() < events_in_flight; ++next) {
    sent_ = next->first;
    if (next->second.refused) continue;
    if (barred_.contains(next->second.topic)) {
      retry_later(next->first, "it has yet to take an earlier one there");
    } else {
      offer(next->first, next->second, connection);
    }
  }
}

void Outbox::on_published(int id, std::string_view refusal) {
  const auto answered = in_flight_.extract(id);
  if (!answered) return;
  if (!refusal.empty()) return on_refused(answered.mapped(), refusal);
  // The broker has changed its mind, so the next refused event need not wait.
  if (const auto found = waiting_.find(answered.mapped()); found != waiting_.end() && found->second.refused) {
    retry_at_ = 0;
    barred_.erase(found->second.topic);
  }
  finish(answered.mapped());
}

bool Outbox::on_disconnect() {
  // Some brokers refuse by hanging up. Offering such an event on every connection would stop all watching.
  const bool unanswered = !in_flight_.empty();
  if (unanswered) {
    const std::uint64_t oldest =
        std::ranges::min_element(in_flight_, {}, [](const auto& entry) { return entry.second; })->second;
    if (std::exchange(suspect_, oldest) == oldest) on_refused(oldest, "it hung up twice");
  }
  in_flight_.clear();
  sent_ = 0;
  return unanswered;
}

}  // namespace tailwatch::gateway
