#include "tailwatch/wire/store.hpp"

#include <algorithm>
#include <atomic>

#include "slot.hpp"
#include "tailwatch/wire/crc.hpp"

namespace tailwatch::wire {
namespace {

constexpr std::uint32_t ten_years = 315'576'000;
constexpr std::uint32_t shortest_interval = 60;

std::uint32_t chunk_size(const Storage::Geometry& geometry) {
  return std::max(geometry.write_size, std::uint32_t{state_prefix_size});
}

bool is_valid(const Storage::Geometry& geometry) {
  // The divisors of a power of two are the smaller ones.
  return geometry.write_size > 0 && Storage::max_write_size % geometry.write_size == 0 &&
         geometry.erase_size > 0 && geometry.erase_size % geometry.write_size == 0 &&
         geometry.slot_size % geometry.erase_size == 0 && geometry.endurance > 0;
}

}  // namespace

Status Store::restore() {
  enter(Stage::idle);
  const Status status = scan(true);
  monitor_.lose_time();
  resumed_ = draw_wait_ = usable(status);
  wait_ = shortest_interval;
  saved_rows_ = monitor_.rows();
  return status;
}

Status Store::scan(bool resume) {
  if (!is_valid(storage_.geometry)) return Status::invalid;
  if (storage_.geometry.slot_size < saved_size(monitor_.shape())) return Status::too_small;
  while (storage_.busy()) {
  }
  std::array<SlotContent, 2> slots;
  std::array<Status, 2> found{};
  for (unsigned slot = 0; slot < 2; ++slot)
    found[slot] = read_slot(storage_, slot * storage_.geometry.slot_size, slots[slot]);
  const bool moved = found[1] != Status::ok && (found[0] != Status::ok || slots[0].header.version == 1) &&
                     find_earlier_slot(storage_, slots[1]);
  if (moved) found[1] = Status::ok;
  const bool second_is_newest = found[1] == Status::ok
                                    ? found[0] != Status::ok || slots[1].saves > slots[0].saves
                                    : found[0] == Status::no_state;
  const std::uint8_t newest = second_is_newest ? 1 : 0;
  const std::uint8_t other = second_is_newest ? 0 : 1;
  scanned_ = true;
  // A desktop's file has no number, and counts as the first save.
  saves_ = found[newest] == Status::ok ? std::max(slots[newest].saves, std::uint32_t{1}) : 0;
  // Erasing the first slot would take the start of an earlier second one with it, and leave no state at all.
  spare_slot_ = moved ? 1 : found[newest] == Status::ok ? other : 0;
  if (!resume) return Status::ok;

  for (std::uint8_t slot = newest;; slot = other) {
    if (found[slot] == Status::ok) found[slot] = restore_slot(storage_, slots[slot], monitor_);
    if (found[slot] == Status::ok) break;
    if (slot == other) return found[newest];
  }
  if (found[newest] != Status::ok) {
    spare_slot_ = newest;
    return Status::older_state;
  }
  return found[other] != Status::ok && holds_later_save(storage_, other, saves_) ? Status::older_state
                                                                                 : Status::ok;
}

std::uint32_t Store::interval() const {
  // The slots take turns, so each is erased at every second save.
  return std::max(shortest_interval, ten_years / 2 / std::max(storage_.geometry.endurance, std::uint32_t{1}));
}

Status Store::poll(std::uint32_t seconds) {
  if (!clock_known_ || saving() || seconds < last_time_) last_time_ = seconds;
  clock_known_ = true;
  if (!saving() && seconds - last_time_ >= wait_ && monitor_.rows() != saved_rows_) {
    if (draw_wait_) {
      // The time since the last save was lost with the power. A random part of the interval wears the flash
      // no faster than the whole, and lets a device save that is never on for so long. Sensor noise is the
      // source.
      wait_ = (crc32(std::as_bytes(monitor_.last_sample())) + saves_) % interval();
      draw_wait_ = false;
    } else {
      wait_ = resumed_ ? interval() : std::min(2 * wait_, interval());
      last_time_ = seconds;
      request_save();
    }
  }
  return step();
}

Status Store::save() {
  request_save();
  Status status = Status::ok;
  while (saving()) status = step();
  return status;
}

Status Store::step() {
  if (!saving() || storage_.busy()) return Status::ok;
  const bool state_was_replaced =
      monitor_.model_id() != model_id_ || (stage_ == Stage::writing && !monitor_.learning_held());
  if (stage_ == Stage::starting || state_was_replaced) return begin();

  bool worked = true;
  Stage next = Stage::idle;
  if (stage_ == Stage::erasing) {
    worked = storage_.erase(address());
    done_ += storage_.geometry.erase_size;
    next = Stage::writing;
  } else if (stage_ == Stage::writing) {
    worked = write_chunk();
    next = Stage::checking;
  } else {
    worked = check_chunk();
  }
  if (!worked || done_ >= length_) enter(worked ? next : Stage::idle);
  return worked ? Status::ok : Status::storage_failed;
}

Status Store::begin() {
  enter(Stage::idle);
  if (const Status status = scanned_ ? Status::ok : scan(false); status != Status::ok) return status;
  length_ = static_cast<std::uint32_t>(saved_size(monitor_.shape()));
  if (length_ > storage_.geometry.slot_size) return Status::too_small;
  model_id_ = monitor_.model_id();
  saved_rows_ = monitor_.rows();
  make_prefix(monitor_, saves_ + 1, std::as_writable_bytes(std::span(words_)).first<state_prefix_size>());
  enter(Stage::erasing);
  return Status::ok;
}

bool Store::write_chunk() {
  const std::uint32_t unit = storage_.geometry.write_size;
  const std::uint32_t size =
      std::min(chunk_size(storage_.geometry), (length_ - done_ + unit - 1) / unit * unit);
  const auto chunk = std::as_writable_bytes(std::span(words_)).first(size);

  // The monitor may be pushed to meanwhile, so each word is read whole and once, and the copy is checksummed.
  using AnyWord [[gnu::may_alias]] = std::uint32_t;
  const auto* state = reinterpret_cast<const volatile AnyWord*>(monitor_.state().data());
  const std::uint32_t covered = length_ - std::uint32_t{trailer_size};
  std::uint32_t filled = done_ == 0 ? std::uint32_t{state_prefix_size} : 0;
  for (; filled < size && done_ + filled < covered; filled += 4) {
    words_[filled / 4] = state[(done_ + filled - state_prefix_size) / 4];
  }
  crc_.add(chunk.first(filled));
  std::array<std::byte, trailer_size> trailer;
  write_trailer(crc_, trailer);
  for (; filled < size; ++filled) {
    const std::uint32_t index = done_ + filled - covered;
    chunk[filled] = index < trailer_size ? trailer[index] : std::byte{0xFF};
  }

  const bool written = storage_.write(address(), chunk);
  done_ += size;
  return written;
}

// Worn flash can fail silently, and the next save would then erase the only whole state.
bool Store::check_chunk() {
  const auto chunk = std::as_writable_bytes(std::span(words_))
                         .first(std::min<std::size_t>(state_prefix_size, length_ - done_));
  if (!storage_.read(address(), chunk)) return false;
  crc_.add(chunk);
  done_ += static_cast<std::uint32_t>(chunk.size());
  if (done_ < length_) return true;
  if (crc_.value() != crc_residue) return false;
  ++saves_;
  spare_slot_ ^= 1U;
  return true;
}

void Store::enter(Stage stage) {
  stage_ = stage;
  done_ = 0;
  crc_ = {};
  monitor_.hold_learning(stage == Stage::writing);
  // A handler that pushes must see the hold before any of the state is read.
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

std::uint32_t Store::address() const { return spare_slot_ * storage_.geometry.slot_size + done_; }

}  // namespace tailwatch::wire
