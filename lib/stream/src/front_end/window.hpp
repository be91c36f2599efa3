#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "support/memory.hpp"
#include "support/ring.hpp"

namespace tailwatch {

/// The latest samples, and how many there have been. The ring is always full, and turns by whole samples, so
/// each sample lies in one piece.
class Window {
 public:
  explicit Window(Memory& memory);
  static bool valid(Table section, const Shape& shape);

  /// Drops the oldest sample, and returns its place for the newest.
  float* advance() {
    if (!ring_.full() || ring_.empty()) __builtin_unreachable();
    float* const row = &ring_.front();
    ring_.rotate(ring_.begin() + channels_);
    state_->newest = static_cast<std::uint32_t>(row - ring_.get_allocator().block);
    ++state_->rows;
    return row;
  }

  /// The sample `age` before the latest.
  [[nodiscard]] std::span<float> row(std::size_t age) const;
  /// Whether a channel has had one value in the latest `rows` samples, or in all that are kept if they are
  /// fewer. A missing value counts as the same.
  [[nodiscard]] bool is_still(std::size_t channel, float value, std::size_t rows) const;
  [[nodiscard]] std::uint64_t& rows() const { return state_->rows; }

 private:
  struct State {
    std::uint64_t rows;
    std::uint32_t newest;  ///< The offset of the latest sample's first value. The values follow.
  };
  static constexpr std::size_t state_size = 12;

  static Ring<float> open(State& state, const Shape& shape);

  State* state_;
  Ring<float> ring_;
  std::uint16_t channels_;
};

}  // namespace tailwatch
