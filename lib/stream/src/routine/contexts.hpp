#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "routine/calendar.hpp"
#include "routine/channel_routine.hpp"
#include "routine/local_clock.hpp"
#include "routine/mode_table.hpp"
#include "routine/precision.hpp"
#include "routine/response.hpp"

namespace tailwatch {

/// What each channel should read in a block: by the hour, by the operating mode, and by the other channels,
/// now and a while ago. Levels are in the sensors' units, from their baselines.
class Contexts {
 public:
  struct Channel {
    Calendar calendar;
    Lags lags;
    Response response;    ///< To its driver, the channel that it depends on most.
    ModeTable by_driver;  ///< Of what the regression and the response leave.
    ModeTable by_switch;  ///< Of its values, by the channel that switches most sharply.
  };

  Contexts(Arena& state, Arena& scratch, std::span<ChannelRoutine> routines, const float* baselines);

  /// Begins a block of so many seconds.
  void advance(float seconds, const Circumstances& in);
  /// Then each channel gives its level, if it is present and the block is not `broken`,
  void set_level(std::size_t c, float level, bool broken, const Circumstances& in);
  /// and they are regressed on each other.
  void regress(const Circumstances& in);
  /// Works out a channel's residuals, and learns from them if it is `learning`.
  Block compare(std::size_t c, float resolution, bool learning, const Circumstances& in);
  /// Its baseline has moved after that block.
  void follow_baseline(std::size_t c, float move, const Block& block, const Pace& pace);
  /// Each channel needs this in its turn, to choose its driver and its switch.
  void maintain(std::size_t c, const Circumstances& in);

  /// An unknown time has passed.
  void skip();
  void forget(std::size_t c);
  void move_origin(std::size_t c, float shift);
  /// Takes what is known of fewer channels, which are its first.
  void extend(const Contexts& narrower);

  /// What the others predict for a channel that is left out; 0 if it is not, or its driver is too.
  [[nodiscard]] float predicted_level(std::size_t c) const;
  /// A number that is no channel's if there is none.
  [[nodiscard]] std::size_t driver(std::size_t c) const { return channel_[c].by_driver.source(); }

  LocalClock clock;

 private:
  void choose_driver(std::size_t c);
  void choose_switch(std::size_t c);
  void follow(ModeTable& table, std::size_t source, std::size_t c, Series series);
  [[nodiscard]] bool can_use(const ModeTable& table, std::size_t c) const;
  [[nodiscard]] float mode_of(const ModeTable& table) const;

  Channel* channel_;
  Precision precision_;
  std::span<ChannelRoutine> routines_;
  const float* baselines_;
  float* levels_;
  float* left_out_;  ///< 1 for each channel that is not to predict the others.
};

}  // namespace tailwatch
