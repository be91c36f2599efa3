#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/file.hpp"
#include "gateway/tally.hpp"

namespace tailwatch::gateway {

struct Record {
  enum class Kind : std::uint8_t {
    message,       ///< From the broker. `number` is its position, `stamp` its arrival.
    timeout,       ///< The stream named `topic` stopped waiting for its siblings, at position `number`.
    outgoing,      ///< For the broker. `stamp` identifies its content; `id` is 1 if it is to be retained.
    delivered,     ///< The outgoing record of this `number` needs no more sending.
    receipts,      ///< `Receipts::save`.
    confirmed,     ///< Only the last `number` receipts are still needed.
    acknowledged,  ///< The alarm of the stream named `topic` was, from a shell, at position `number`.
  };

  Kind kind = Kind::message;
  std::uint16_t id = 0;
  std::uint64_t number = 0;
  std::int64_t stamp = 0;
  std::string_view topic{};  ///< Followed by a zero byte when read.
  std::string_view payload{};
};

/// What has happened since the last checkpoint, in numbered files that are only ever added to. The records of
/// one `commit` share a checksum, so a crash keeps all of them or none. A failed write is reported, not
/// thrown.
class Journal {
 public:
  /// Past this, messages are left out, so that a gateway that cannot checkpoint does not fill the disk.
  static constexpr std::uint64_t largest = 1U << 30;

  Journal(std::filesystem::path folder, Tally& tally);

  /// The records that earlier runs committed, in order.
  void read(const std::function<void(const Record&)>& visit) const;

  void add(const Record& record);
  [[nodiscard]] std::size_t uncommitted() const { return frame_.size(); }
  /// After this, the records outlive the process. Outgoing ones are then synced to the disk in the
  /// background.
  void commit();

  /// Goes on in a new file, which starts with what `carry_over` adds. Throws std::system_error.
  void begin_file(const std::function<void()>& carry_over);
  /// A job for any thread: makes the newest file durable, then calls `save`.
  [[nodiscard]] std::function<void()> once_durable(std::function<void()> save) const;
  /// The same, and then it deletes the older files.
  [[nodiscard]] std::function<void()> retire_older(std::function<void()> save) const;
  /// To be called when that job has succeeded.
  void forget_older();

  [[nodiscard]] bool has_older() const { return !older_.empty(); }
  /// Whether the newest file lacks something because a write failed.
  [[nodiscard]] bool has_gaps() const { return has_gaps_; }
  [[nodiscard]] std::uint64_t size() const { return older_size_ + (file_ ? file_->size() : 0); }

 private:
  [[nodiscard]] std::filesystem::path path_of(std::uint64_t number) const;
  void write_frame(File& file);
  void sync_in_background();

  std::filesystem::path folder_;
  Tally& tally_;
  std::vector<std::uint64_t> older_;
  std::uint64_t older_size_ = 0;
  std::uint64_t newest_ = 0;
  std::shared_ptr<File> file_;
  std::string frame_;
  bool has_gaps_ = true;
  bool needs_sync_ = false;
  double next_sync_ = 0;
  std::future<void> syncing_;
};

/// Visits the records in the bytes of one file, up to the first frame that is cut or damaged.
void read_journal_file(std::istream& file, const std::function<void(const Record&)>& visit);

}  // namespace tailwatch::gateway
