#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "front_end/front_end.hpp"
#include "support/memory.hpp"

namespace tailwatch {

/// What each channel takes part in, so that one that is young or at fault spoils nothing. Roles follow from
/// other stages' state, and are not saved.
class Roles {
 public:
  enum Role : std::uint8_t {
    full,
    unlearnt,      ///< Its margins do not learn yet.
    learnt_alone,  ///< It neither predicts the others nor is predicted.
    alone,         ///< Both of those.
    ignored,       ///< Nor is it ranked.
  };

  explicit Roles(Memory& memory)
      : watched_(memory.scratch.take<float>(memory.shape.channels)),
        role_(memory.scratch.take<Role>(padded(memory.shape.channels))),
        channels_(memory.shape.channels) {}

  [[nodiscard]] Role operator[](std::size_t c) const { return role_[c]; }
  void set(std::size_t c, Role role) { stale_ |= std::exchange(role_[c], role) != role; }

  /// `update` is due, even if the same channels are missing as before.
  [[nodiscard]] bool stale() const { return stale_; }
  void update(const FrontEnd& front_end) {
    stale_ = partial_ = false;
    for (std::size_t c = 0; c < channels_; ++c) {
      const bool present = front_end.missing(c) == 0;
      watched_[c] = present && role_[c] != ignored ? 1 : 0;
      partial_ |= !present || role_[c] != full;
    }
  }
  /// After the weights or the gates have moved.
  void renew() { stale_ |= partial_; }

  /// 1 for each channel that has a value in this sample and is ranked, and else 0.
  [[nodiscard]] const float* watched() const { return watched_; }
  [[nodiscard]] bool is_watched(std::size_t c) const { return magnitude_bits(watched_[c]) != 0; }
  [[nodiscard]] bool is_related(std::size_t c) const { return role_[c] <= unlearnt && is_watched(c); }
  /// Some channel is missing, or has less than a full role.
  [[nodiscard]] bool partial() const { return partial_; }

 private:
  float* watched_;
  Role* role_;
  std::uint16_t channels_;
  bool stale_ = true;
  bool partial_ = true;
};

}  // namespace tailwatch
