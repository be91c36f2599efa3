#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>

#include "gateway/journal.hpp"
#include "gateway/messages.hpp"
#include "gateway/tally.hpp"
#include "mqtt/connection.hpp"

namespace tailwatch::gateway {

/// Events that the broker has not yet taken, oldest first. Each is in the journal until it has.
class Outbox {
 public:
  /// Beyond `most_bytes`, the oldest events are dropped and reported.
  Outbox(Journal& journal, Tally& tally, std::uint64_t most_bytes);

  /// Takes in a record from an earlier run. Until `end_recovery`, `add` ignores events that were seen here.
  void recover(const Record& record);
  void end_recovery() { recovered_ = {}; }
  /// Adds every waiting event to the journal again, for a new file.
  void carry_over();

  /// False if the event was raised before.
  bool add(Outgoing message);

  /// Publishes what the window allows.
  void send(mqtt::Connection& connection);
  void on_published(int id, std::string_view refusal);
  /// Whatever was not acknowledged will be sent again. True if there was any, which may be why it ended.
  bool on_disconnect();

  [[nodiscard]] std::size_t size() const { return waiting_.size(); }
  /// Whether some event has yet to be offered to the broker, or answered.
  [[nodiscard]] bool busy() const {
    return !in_flight_.empty() || waiting_.upper_bound(sent_) != waiting_.end();
  }

 private:
  struct Waiting : Outgoing {
    bool refused = false;
  };

  void offer(std::uint64_t number, const Outgoing& message, mqtt::Connection& connection);
  void keep(std::uint64_t number, Outgoing message);
  void write(std::uint64_t number, const Outgoing& message);
  bool drop(std::uint64_t number);
  void finish(std::uint64_t number);
  void retry_later(std::uint64_t number, std::string_view why);
  void on_refused(std::uint64_t number, std::string_view why);

  Journal& journal_;
  Tally& tally_;
  std::uint64_t most_bytes_;
  std::uint64_t bytes_ = 0;
  std::uint64_t last_ = 0;
  std::uint64_t sent_ = 0;  ///< Events up to this number have been offered on this connection.
  /// Refused events, in the order in which they will be tried again, one at a time.
  std::deque<std::uint64_t> refused_;
  /// Topics whose last event the broker refused. New events on them join the refused ones untried.
  std::unordered_set<std::string> barred_;
  double retry_at_ = 0;
  std::uint64_t suspect_ = 0;  ///< The oldest that was unanswered when the last connection ended.
  std::map<std::uint64_t, Waiting> waiting_;
  std::map<int, std::uint64_t> in_flight_;
  std::unordered_set<std::uint64_t> recovered_;
};

}  // namespace tailwatch::gateway
