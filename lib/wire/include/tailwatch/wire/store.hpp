#pragma once

#include <array>
#include <cstdint>

#include "tailwatch/monitor.hpp"
#include "tailwatch/wire/envelope.hpp"
#include "tailwatch/wire/storage.hpp"

namespace tailwatch::wire {

/// Where the monitor's own bytes begin in a state file that a device wrote.
inline constexpr std::size_t state_prefix_size = 64;

/// The size of a state file that a device writes.
constexpr std::size_t saved_size(const Shape& shape) {
  return state_prefix_size + state_size(shape) + trailer_size;
}

/// As `TAILWATCH_SLOT_SIZE` gives it, from the whole of the monitor's memory. `saved_size` would do.
constexpr std::uint32_t slot_size_needed(const Shape& shape, std::uint32_t erase_size) {
  const std::size_t size = state_prefix_size + memory_needed(shape) + trailer_size;
  return static_cast<std::uint32_t>((size + erase_size - 1) / erase_size * erase_size);
}

/// Keeps a monitor's state in two slots of flash. A save goes to the slot that is not in use, so a power cut
/// at any moment leaves a whole state. Each slot holds an ordinary state file.
class Store {
 public:
  Store(Monitor& monitor, Storage& storage) : monitor_(monitor), storage_(storage) {}

  /// Resumes the monitor, which was started or loaded as it was before, from the newest whole state.
  /// It is `older_state` if the flash shows that a later save had begun. Unless the result is `usable`, the
  /// monitor learns from its beginning.
  Status restore();

  /// Call this often, with any clock of seconds that does not run backwards. It starts a save when one is
  /// due, and does one step of it: one erase, one write or one read. A failed save is reported once, and
  /// tried again when the next is due.
  Status poll(std::uint32_t seconds);

  /// Makes a save due now, as before a planned shutdown. Call `poll` until `saving` is false.
  void request_save() { stage_ = Stage::starting; }
  [[nodiscard]] bool saving() const { return stage_ != Stage::idle; }
  /// A whole save, in one call.
  Status save();

  /// Seconds between saves: enough for the flash to last ten years.
  [[nodiscard]] std::uint32_t interval() const;

 private:
  enum class Stage : std::uint8_t { idle, starting, erasing, writing, checking };

  Status scan(bool resume);
  Status step();
  Status begin();
  bool write_chunk();
  bool check_chunk();
  void enter(Stage stage);
  [[nodiscard]] std::uint32_t address() const;

  Monitor& monitor_;
  Storage& storage_;
  /// What the next write takes. Drivers may program straight from it, a double word at a time.
  alignas(8) std::array<std::uint32_t, Storage::max_write_size / 4> words_;
  std::uint64_t saved_rows_ = 0;
  std::uint32_t saves_ = 0;
  std::uint32_t model_id_ = 0;  ///< That the file being saved names.
  std::uint32_t length_ = 0;    ///< Of the file being saved.
  std::uint32_t done_ = 0;      ///< Bytes of it that this stage has dealt with.
  Crc32 crc_;
  std::uint32_t last_time_ = 0;
  std::uint32_t wait_ = 60;  ///< Doubles up to `interval`, so that a new monitor's warm-up is soon saved.
  Stage stage_ = Stage::idle;
  std::uint8_t spare_slot_ = 0;
  bool scanned_ = false;
  bool clock_known_ = false;
  bool resumed_ = false;
  bool draw_wait_ = false;  ///< The first wait after a resume is still to be chosen.
};

}  // namespace tailwatch::wire
