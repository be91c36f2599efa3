#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "gateway/tally.hpp"
#include "tailwatch/wire/file_lock.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::gateway {

/// A gateway's folder, locked against other gateways: one state file for each stream, and the journal.
/// The const members may be called from any thread.
class StateFolder {
 public:
  /// Makes it if need be. Throws.
  explicit StateFolder(const std::filesystem::path& path);

  [[nodiscard]] std::filesystem::path journal() const { return path_ / "journal"; }
  /// A name that lasts as long as the folder stays where it is. A copy of the folder has another, so that two
  /// gateways never take each other's session.
  [[nodiscard]] std::string gateway_name() const;

  /// Calls `adopt` with each saved state. A file that cannot be read, or for which `adopt` throws DataError,
  /// is reported and renamed.
  void load(const std::function<void(const wire::StateFile&, const std::string& file_name)>& adopt,
            Tally& tally) const;

  /// Writes states aside, for `publish`.
  void stage(const std::vector<wire::StateFile>& states) const;
  /// Makes the staged states durable and puts them in place, after deleting those of `forgotten` streams.
  void publish(const std::vector<std::string>& forgotten) const;
  void discard_staged() const;

  /// Sets aside disk space for a checkpoint on a full disk, or as much of it as there is.
  void hold_reserve() const;
  void release_reserve() const;

  /// The filters that the broker may hold for this gateway's session.
  [[nodiscard]] std::vector<std::string> read_subscriptions() const;
  void write_subscriptions(const std::vector<std::string>& filters) const;

 private:
  std::filesystem::path path_;
  wire::FileLock lock_;
};

}  // namespace tailwatch::gateway
