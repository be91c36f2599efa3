#pragma once

// How a shell reaches a running gateway: by a file in its state folder, so that whoever may write there may
// acknowledge, and nobody else.

#include <filesystem>
#include <functional>
#include <string>

namespace tailwatch::gateway {

/// Asks the gateway that runs on `folder` to acknowledge a stream's alarm, and waits for it. Throws DataError
/// with its refusal, or if none answers.
void request_acknowledgement(const std::filesystem::path& folder, const std::string& stream);

/// The gateway's end.
class Requests {
 public:
  /// Drops those left from an earlier run: they were meant for alarms that may have ended.
  explicit Requests(const std::filesystem::path& folder);

  /// `acknowledge(stream)` returns why it cannot, or nothing once its effect would outlast a crash.
  void serve(const std::function<std::string(const std::string&)>& acknowledge) const;

 private:
  std::filesystem::path path_;
};

}  // namespace tailwatch::gateway
