#pragma once

#include <cstdint>

#include "support/memory.hpp"
#include "tailwatch/tail.hpp"

namespace tailwatch {

/// Work that can wait is done on ticks. They come with every sample at first, and about every 32nd in the
/// end.
class Schedule {
 public:
  /// From this age on, sketches need little upkeep.
  static constexpr std::uint32_t grown_age = 4096;
  static constexpr std::uint32_t oldest = 1U << 24;

  struct State {
    BulkSampler sampler;
    std::uint32_t age;    ///< Samples learnt from, training included. It stops at `oldest`.
    std::uint16_t ticks;  ///< Says whose turn it is, among chores that share the ticks.
    std::uint8_t ready;   ///< Warm-up is over.
    std::uint8_t young;   ///< Some channel has given too few values to be ranked.
  };

  explicit Schedule(Memory& memory) : state_(memory.section(Section::schedule).take<State>()) {}
  static bool valid(Table section);

  /// The samples since the last tick if this one is a tick, and else 0.
  std::uint32_t advance() { return state_->sampler.tick(); }
  /// Sets the next tick. Baselines of this age must be followed at least 64 times in their memory.
  void plan(std::uint32_t baseline_age);
  void grow(std::uint32_t elapsed);

  [[nodiscard]] std::uint32_t age() const { return state_->age; }
  [[nodiscard]] bool ready() const { return state_->ready != 0; }
  [[nodiscard]] bool young() const { return state_->ready == 0 || state_->young != 0; }
  /// True on one tick in four; `turn` says which.
  [[nodiscard]] bool is_turn(unsigned turn) const { return state_->ticks % 4U == turn; }
  [[nodiscard]] State& state() const { return *state_; }

 private:
  State* state_;
};

/// What the stages that learn are told of a sample.
struct Lesson {
  std::uint32_t row;        ///< Its low 32 bits.
  std::uint32_t elapsed;    ///< From `Schedule::advance`.
  std::uint32_t disturbed;  ///< Samples since the present disturbance began; 0 if there is none.
  bool safe;                ///< It is not part of a fault.
  bool settling;            ///< It is part of a change that has to be learnt.
  bool delayed;             ///< It may be the start of a fault, so its extremes wait in a queue.
};

}  // namespace tailwatch
