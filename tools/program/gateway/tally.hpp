#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>

namespace tailwatch::gateway {

/// Input that was not used, or not all of it. Each is counted and reported.
enum class Refusal : std::uint8_t {
  payload_size,
  topic,
  unreadable,
  no_channels,
  channels,
  streams,
  command
};
inline constexpr std::array<std::string_view, 7> refusal_names{
    "payload_size", "topic", "unreadable", "no_channels", "channels", "streams", "command"};

/// Messages that are rightly passed over. Each is counted.
enum class Skip : std::uint8_t { retained, own_output, not_ours, redelivered, housekeeping };
inline constexpr std::array<std::string_view, 5> skip_names{"retained", "own_output", "not_ours",
                                                            "redelivered", "housekeeping"};

/// What went wrong around the gateway. Each is counted and reported.
enum class Fault : std::uint8_t { disk, state, reload, connection, subscription, publish, queue_full };
inline constexpr std::array<std::string_view, 7> fault_names{
    "disk", "state", "reload", "connection", "subscription", "publish", "queue_full"};

/// Counts what happens, and reports problems on standard error without flooding it.
class Tally {
 public:
  struct Count {
    std::uint64_t total = 0;
    int allowance = 0;  ///< Reports left before `renewal`.
    double renewal = 0;
  };

  /// A topic's refusals of one kind are reported once.
  void refuse(Refusal refusal, std::string_view topic, std::string_view why);
  void skip(Skip skip) { ++skips[static_cast<std::size_t>(skip)].total; }
  void fault(Fault fault, std::string_view what);
  /// Says what is watched in a new stream.
  void introduce(std::string_view stream, std::span<const std::string> channels,
                 std::span<const std::string> left_out);

  std::array<Count, refusal_names.size()> refusals{};
  std::array<Count, skip_names.size()> skips{};
  std::array<Count, fault_names.size()> faults{};
  std::uint64_t messages = 0;
  std::uint64_t samples = 0;
  std::uint64_t events = 0;
  std::uint64_t checkpoints = 0;

 private:
  Count introductions_;
  std::unordered_set<std::size_t> reported_;
};

}  // namespace tailwatch::gateway
