#pragma once

#include <cstddef>
#include <cstdint>

#include "support/memory.hpp"
#include "support/ring.hpp"

namespace tailwatch {

/// Extreme values that wait to be learnt until it is clear that they were not the start of a fault.
class DelayQueue {
 public:
  /// Samples that a value waits: more than a fault takes to fill the features' averages.
  static constexpr std::uint16_t delay = 24;

  DelayQueue(Memory& memory, Section id);
  static bool valid(Table section);

  [[nodiscard]] bool full() const { return ring_.full(); }
  /// Whether the oldest has waited long enough.
  [[nodiscard]] bool due(std::uint32_t row) const {
    return !ring_.empty() && static_cast<std::uint16_t>(row - ring_.front().row) >= delay;
  }
  /// It is not `full`.
  void push(std::uint16_t key, std::uint32_t row, float value);
  Delayed pop();
  void clear();

 private:
  struct Ends {
    std::uint16_t first;
    std::uint16_t size;
  };
  static std::uint16_t capacity(std::size_t section_size) {
    return static_cast<std::uint16_t>((section_size - sizeof(Ends)) / sizeof(Delayed));
  }

  Ends* ends_;
  Ring<Delayed> ring_;
};

}  // namespace tailwatch
