#pragma once

#include <cstdint>

#include "support/memory.hpp"

namespace tailwatch {

/// A run of unusual samples. It says which samples are safe to learn from.
class Disturbance {
 public:
  /// A disturbance of this many samples is a lasting change, which the stages in standing/ take over.
  static constexpr std::uint32_t lasting_length = 16;
  /// One that is still unusual after this many is more than they can take over.
  static constexpr std::uint32_t endless_length = 256;

  /// Under this threshold false alarms are so many that neither their size nor their number is a sign of a
  /// fault.
  static constexpr float rare_threshold = 3.5F;

  /// What has been made of it.
  enum class Handling : std::uint8_t {
    pending,
    routine,    ///< Its like keeps happening.
    explained,  ///< It is a way back to health.
    acknowledged,
    announced,  ///< It is part of the open episode.
  };
  struct State {
    std::uint32_t length = 0;            ///< Samples since it began; 0 if there is none.
    std::uint32_t calm = 0;              ///< Samples since the last one ended, or between that and this one.
    float severe_rate = 0;               ///< A leaky count of severe disturbances.
    std::uint8_t quiet = 0;              ///< Samples in a row that were clearly under the threshold.
    std::uint8_t refractory_period = 0;  ///< Samples left in which it takes more to begin another.
    std::uint8_t severe = 0;             ///< It is too far past the threshold to be a false alarm.
    Handling handling{};
  };

  explicit Disturbance(Memory& memory) : state_(memory.section(Section::disturbance).take<State>()) {}

  /// Takes a sample's rarity.
  void track(float rarity, float threshold);
  /// Ends it at once.
  void dismiss();
  void age(std::uint32_t elapsed);

  [[nodiscard]] std::uint32_t length() const { return state_->length; }
  /// The latest sample is part of it, and not one of the quiet few that it outlasts.
  [[nodiscard]] bool unusual() const { return state_->length != 0 && state_->quiet == 0; }
  [[nodiscard]] bool announced() const { return length() != 0 && state_->handling == Handling::announced; }
  /// It was paged, is waited out, or needs no page. One that is routine may still come at the wrong time.
  [[nodiscard]] bool answered() const { return length() != 0 && state_->handling != Handling::routine; }
  [[nodiscard]] bool idle() const { return (state_->length | state_->refractory_period) == 0; }
  /// Severe disturbances come so often that they are how the machine runs.
  [[nodiscard]] bool frequent() const;
  /// A healthy stream's own false alarms must be learnt, or the rate would creep up; faults must not be, or
  /// the next would be missed.
  [[nodiscard]] bool safe_to_learn() const;
  /// The margins have to learn it: it is routine, or was acknowledged and no second reference has quietened
  /// it.
  [[nodiscard]] bool settling() const;
  [[nodiscard]] State& state() const { return *state_; }

 private:
  State* state_;
};

}  // namespace tailwatch
