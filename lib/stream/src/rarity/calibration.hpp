#pragma once

#include <cstdint>

#include "learning/delay_queue.hpp"
#include "learning/schedule.hpp"
#include "support/memory.hpp"
#include "tailwatch/tail.hpp"

namespace tailwatch {

/// Turns a score into a rarity, by the scores of healthy samples.
class Calibration {
 public:
  explicit Calibration(Memory& memory);
  static bool valid(Table section, const Shape& shape);

  /// Sets the chance that a healthy sample alarms. A score is negative in the bulk unless it is `published`.
  void set_rate(float false_alarm_rate, bool published, bool ready);
  /// Works out again all that follows from the scores learnt.
  void refresh(bool ready);

  /// `-log10` of the chance that a healthy sample scores so high.
  [[nodiscard]] float rarity(float score) const;
  /// The rarity that the false-alarm rate stands for.
  [[nodiscard]] float threshold() const { return threshold_; }
  [[nodiscard]] float rate() const { return rate_; }
  /// A score up to this is too common to alarm, and needs no rarity.
  [[nodiscard]] float gate() const { return state_->gate; }
  /// Even a sample with no evidence may alarm, so each needs its exact score.
  [[nodiscard]] bool needs_every_score() const { return state_->exact != 0 || published_; }

  /// Whether this tick's score will stand for those under the gate, and so has to be exact.
  [[nodiscard]] bool samples_bulk(std::uint32_t elapsed, std::uint32_t age) const;
  /// Notes a high score. A fault that stays just under the threshold would raise it if it were learnt, and
  /// hide the next one too.
  bool lingers(float score, std::uint32_t row, std::uint32_t age);
  void learn(float score, const Lesson& lesson, const Schedule& schedule);
  /// Queues a score, as `learn` does.
  void delay(float score, std::uint32_t row);
  /// After the scores were set from outside: the next `set_rate` refreshes whatever its rate.
  void prepare_start() { *state_ = {}; }
  /// Drops the scores that wait.
  void discard() { queue_.clear(); }

  /// The healthy scores.
  Tail scores;

 private:
  struct State {
    TailFit fit;
    float gate;
    float gated_rate;          ///< The false-alarm rate that the gate was set for.
    std::uint32_t owed;        ///< Samples that the next one of the bulk will stand for.
    std::uint16_t streak_row;  ///< The low bits of the row of the last score past the gate.
    std::uint8_t streak;       ///< Such scores in close succession, up to 255.
    std::uint8_t exact;
    std::uint32_t bulk_samples;
  };

  void count(float score, std::uint32_t weight);

  State* state_;
  DelayQueue queue_;
  float rate_ = 0;
  float threshold_ = 0;
  std::uint32_t horizon_ = 0;
  bool published_ = false;
};

}  // namespace tailwatch
