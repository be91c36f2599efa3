#pragma once

// One slot of a store: reading the state file in it, and making the start of a new one.

#include "tailwatch/wire/store.hpp"

namespace tailwatch::wire {

struct SlotContent {
  std::uint32_t address = 0;  ///< Of the file.
  Header header{};
  std::uint32_t saves = 0;
  std::uint32_t model_id = 0;
  Shape shape{};
  std::uint32_t sections_offset = 0;  ///< From the start of the file.
  std::uint32_t sections_size = 0;
};

/// Checks the file at an address, and fills `content`, which holds only if it is whole.
Status read_slot(Storage& storage, std::uint32_t address, SlotContent& content);

/// Format 1 needed smaller slots, so its second may begin inside today's first. Looks for a state there.
bool find_earlier_slot(Storage& storage, SlotContent& content);

/// Gives a monitor the state in a file that was whole when it was read.
Status restore_slot(Storage& storage, const SlotContent& content, Monitor& monitor);

/// Whether a slot that is not whole shows a save that began after number `saves`. A flipped bit in an
/// earlier one does not count.
bool holds_later_save(Storage& storage, unsigned slot, std::uint32_t saves);

/// Everything in a state file that comes before the monitor's bytes.
void make_prefix(Monitor& monitor, std::uint32_t saves, std::span<std::byte, state_prefix_size> prefix);

}  // namespace tailwatch::wire
