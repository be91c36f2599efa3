#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gateway/messages.hpp"
#include "gateway/payload.hpp"
#include "gateway/rules.hpp"
#include "gateway/stream_notes.hpp"
#include "gateway/tally.hpp"
#include "tailwatch/detector/event_text.hpp"

namespace tailwatch::gateway {

/// What a stream needs from its gateway.
struct Surroundings {
  const Messages& messages;
  Tally& tally;
  std::function<void(Outgoing)> emit;
  std::function<void(const detector::NamedEvent&)> show;  ///< May be empty.
  std::int64_t channels_left = 0;                         ///< Under the limit for all streams together.
  std::vector<std::size_t> columns = {};  ///< Working space: the channel of each field of a reading.
};

/// One device: turns its readings into samples for its detector, and the detector's events into messages.
class Stream {
 public:
  Stream(std::string name, StreamNotes notes, const Rule& rule, Surroundings& around);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// Goes on from a saved state. If that was learnt with another model, the stream starts over.
  /// Throws DataError.
  void resume(const wire::StateFile& state, const std::string& file_name);
  /// Changes rule, keeping what was learnt unless the model differs.
  void follow(const Rule& rule);
  /// Drops what was learnt, and closes an open episode. Rows and episodes keep their numbering.
  void start_over();
  void acknowledge();
  [[nodiscard]] wire::StateFile save();

  /// A `partial` reading waits for others, until every channel has a value or one has a second.
  void take(const Reading& reading, bool partial, std::int64_t arrival);
  /// Makes a sample of the partial readings so far.
  void finish_sample();
  [[nodiscard]] bool is_joining() const { return joined_ != 0; }
  /// On the steady clock.
  [[nodiscard]] double join_deadline() const { return join_deadline_; }
  /// True if it has just become silent. Time before `listening_since` does not count.
  bool check_silence(double now, double listening_since);

  /// False until a reading has had a channel to watch.
  [[nodiscard]] bool started() const { return detector_ != nullptr; }
  [[nodiscard]] Condition condition() const;
  /// Also while it is silent.
  [[nodiscard]] bool in_alarm() const { return detector_->monitor().phase() == Phase::alarm; }
  [[nodiscard]] const detector::Detector& detector() const { return *detector_; }
  /// True if its health has moved by enough for a new status.
  bool note_health();
  [[nodiscard]] Outgoing status() const;
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] StreamNotes& notes() { return notes_; }

  // For the table that holds it.
  bool unsaved = false;
  bool in_joining_list = false;
  bool status_queued = false;
  bool introduced = false;  ///< To Home Assistant, on this connection.
  /// The condition and the count of episodes, when the status was last queued.
  std::optional<std::pair<Condition, std::uint32_t>> announced;

 private:
  static constexpr std::size_t no_column = SIZE_MAX;

  [[nodiscard]] std::size_t column_of(std::string_view channel, std::size_t guess) const;
  [[nodiscard]] bool is_missing(double value) const;
  /// Fills `Surroundings::columns`; false if some field could be a new channel.
  bool find_columns(const Reading& reading);
  [[nodiscard]] bool could_be_channel(const Field& field) const;
  void note_left_out(const Reading& reading);
  void add_channels(const Reading& reading);
  void build(const std::vector<std::string>& found);
  void fit_to_channels();
  [[nodiscard]] double silence_limit() const;
  void note_arrival(std::int64_t arrival, bool own_time);
  [[nodiscard]] double sample_period() const;
  void apply_period();
  void raise(EventKind kind);

  std::unique_ptr<detector::Detector> detector_;
  const Rule* rule_;
  Surroundings& around_;
  std::vector<bool> watched_;           ///< A channel that the rule has since left out reads as missing.
  std::vector<std::uint16_t> by_name_;  ///< The columns, sorted by their channels' names.
  std::size_t watched_count_ = 0;
  std::size_t joined_ = 0;             ///< Values in `notes_.sample`.
  std::size_t next_column_ = 0;        ///< Where the next field is likely to belong.
  std::vector<std::string> left_out_;  ///< Incidental fields, until the first sample.
  double join_deadline_ = 0;
  double heard_ = 0;
  float noted_health_ = 100;
  std::string name_;
  StreamNotes notes_;
};

}  // namespace tailwatch::gateway
