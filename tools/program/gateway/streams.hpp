#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "gateway/config.hpp"
#include "gateway/journal.hpp"
#include "gateway/stream.hpp"

namespace tailwatch::gateway {

/// Every stream of one gateway. Journal records are all that changes what they have learnt, so applying the
/// records again after a crash gives the same streams and the same events.
class Streams {
 public:
  /// The arguments must outlive it. Throws DataError if a rule's files cannot be used.
  Streams(const Config& config, Surroundings& around);

  /// Takes a message, a timeout or an acknowledgement; a stream that has seen its position passes over it.
  /// False if it has no effect that the journal must keep.
  bool apply(const Record& record);
  /// A position after all that any stream has seen.
  std::uint64_t next_position() { return ++position_; }
  /// Finishes the samples that have waited long enough for their other topics, and journals that.
  void finish_overdue(double now, Journal& journal);
  /// Acknowledges a stream's alarm, and journals that. Returns why it cannot, or nothing.
  std::string acknowledge(const std::string& name, Journal& journal);
  void check_silence(double now, double listening_since);

  /// Adds a saved stream, if it is this gateway's. It replaces one that has seen fewer rows. Throws
  /// DataError.
  void adopt(const wire::StateFile& state, const std::string& file_name);
  [[nodiscard]] bool covered_by(const Rulebook& rules);
  /// Puts new rules in force, and lets go of the streams that they do not cover. Their files stay.
  void replace_rules(Rulebook rules);
  /// Picks up changed model files; true if there were any.
  bool refresh_models();

  [[nodiscard]] const Rulebook& rules() const { return rules_; }
  [[nodiscard]] ByName<Stream>& all() { return streams_; }
  [[nodiscard]] const ByName<Stream>& all() const { return streams_; }
  [[nodiscard]] Stream* find(std::string_view name);

  std::deque<std::string> changed;     ///< Streams whose status has changed since it was taken from here.
  std::vector<std::string> forgotten;  ///< Streams whose files are still to be deleted.

 private:
  bool apply_message(const Record& record);
  bool apply_command(std::string_view name, const Record& record);
  void apply_reading(const Reading& reading, const Record& record, const Rule& rule);
  /// The reading from one of a stream's topics, with its fields named after that. Valid until the next call.
  Reading named_after(std::string_view part, const Reading& reading);
  Stream* create(std::string_view name, StreamNotes&& notes, const Rule& rule);
  void forget(Stream& stream);
  void remove(Stream& stream);
  void touch(Stream& stream);
  void follow_rules();

  const Config& config_;
  Surroundings& around_;
  Rulebook rules_;

  PayloadParser parser_;
  ByName<Stream> streams_;
  std::vector<Stream*> joining_;
  std::vector<Stream*> in_message_;  ///< Those that the present message has reached.
  std::uint64_t position_ = 0;

  // Working space.
  std::string with_series_;
  std::string part_names_;
  std::vector<Field> part_fields_;
};

}  // namespace tailwatch::gateway
