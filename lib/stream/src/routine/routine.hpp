#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "front_end/front_end.hpp"
#include "routine/blocks.hpp"
#include "routine/contexts.hpp"
#include "routine/threshold.hpp"
#include "standing/standing.hpp"

namespace tailwatch {

/// Learns a machine's routine over minutes to days, and finds departures from it. It judges blocks of
/// samples, beside the path that each sample takes. Its functions are virtual so that an image links them
/// only if its resolver names this stage.
class Routine {
 public:
  /// What the other stages say of a block.
  struct Input {
    bool fitted;     ///< The monitor has a model.
    bool learning;   ///< It is neither frozen nor held.
    bool disturbed;  ///< Its latest sample is part of a disturbance.
    bool paging;     ///< Departures are looked for, as they are not in training.
  };
  struct Finding {
    Cause cause;
    float excess;  ///< How much rarer it is than a page needs, in powers of ten.
    bool early;    ///< The routine is still new.
  };

  static Routine* make(Memory& memory, const FrontEnd& front_end, const Standing& standing);

  /// `period` is in seconds, or 0. What was learnt in blocks of a very different length is forgotten.
  virtual void configure(float period, float false_alarm_rate, bool delayed);
  /// Takes the block that is full, and gives the departure that has begun in it.
  virtual std::optional<Finding> end_block(const Input& in);

  /// Some sample in this block was paged or explained, so nothing in the block is news.
  void note_answer() const { state_.answered = 1; }
  /// Some sample was part of a change that is routine by its size.
  void note_recurrence() const { state_.recurring = 1; }
  /// See `ChannelRoutine::recurs`.
  virtual bool recurs(std::size_t c, float distance) { return channels_[c].recurs(distance); }
  [[nodiscard]] virtual float mean_distance(std::size_t c) const {
    return channels_[c].features.mean_distance();
  }
  void set_time(std::uint32_t local_time) { contexts_.clock.set(local_time); }

  virtual void acknowledge();
  /// Samples were lost.
  void skip() const { state_.broken = 1; }
  /// An unknown time has passed.
  virtual void lose_time() { contexts_.skip(); }
  virtual void forget(std::size_t c);
  virtual void move_origin(std::size_t c, float shift);
  /// For a model: a monitor that starts from it is in no departure.
  void prepare_start();
  /// Takes all that another monitor knows of its channels, which are this one's first.
  void extend(const Routine& narrower);

  /// Some channel jumps between high and low, and stays there for a while.
  [[nodiscard]] bool switches() const;
  [[nodiscard]] bool stands() const { return state_.standing != 0; }
  [[nodiscard]] bool stands(std::size_t c) const { return channels_[c].stands(); }
  /// Whether a channel has departed, or drives one that no longer answers it.
  [[nodiscard]] virtual bool involves(std::size_t c) const;
  [[nodiscard]] virtual Standing::Opinion opinion(std::size_t c) const;

  Blocks blocks;

 private:
  struct State {
    PageThreshold threshold;
    std::uint32_t now;  ///< Blocks so far.
    std::uint8_t answered : 1;
    std::uint8_t recurring : 1;
    std::uint8_t broken;  ///< Samples were lost in this block.
    std::uint8_t was_broken;
    std::uint8_t standing;
  };

  Routine(Arena state, Memory& memory, const FrontEnd& front_end, const Standing& standing);
  [[gnu::noinline]] void take_levels(const Circumstances& in);
  void forget_channel(std::size_t c);
  [[gnu::noinline]] Finding depart(std::size_t c, const ChannelRoutine::Lead& lead, const Block& block,
                                   const Circumstances& in);
  [[nodiscard]] ChannelRoutine::Status status_of(std::size_t c) const;

  State& state_;
  std::span<ChannelRoutine> channels_;
  Contexts contexts_;
  const FrontEnd& front_end_;
  const Standing& standing_;
  Pace pace_;
  float period_ = 0;
};

}  // namespace tailwatch
