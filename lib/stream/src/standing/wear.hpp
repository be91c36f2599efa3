#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "expectation/baselines.hpp"
#include "support/memory.hpp"
#include "tailwatch/settings.hpp"

namespace tailwatch {

/// Measures each channel's slow average from a reference that stays where healthy samples put it. The
/// baselines follow drift, and so cannot see a departure that takes months.
class Wear {
 public:
  struct State {
    std::uint32_t learnt = 0;   ///< Samples that the references rest on.
    std::uint32_t planned = 0;  ///< How many there will be, if that is known.
    std::uint32_t watched = 0;  ///< Samples since, apart from those in which wear stood.
    std::uint8_t fixed = 0;     ///< The references learn no more.
    std::uint8_t trusted = 0;   ///< They are a model's.
    std::uint16_t standing = 0;
  };
  /// All but the first two are in levels of `unit`, from the reference.
  struct Channel {
    float reference = 0;  ///< In the sensor's units, less the origin.
    float unit = 0;       ///< The healthy scale; 0 if the channel has no reference.
    float average = 0;
    float record = 0;         ///< The largest size of the average in healthy samples.
    float slow = 0;           ///< An average over a sixteenth of the healthy samples,
    float slow_variance = 0;  ///< and its variance.
    float announced = 0;      ///< The size of the average at the latest page.
    Anchoring anchoring{};
    std::array<std::uint8_t, 3> unused{};
  };

  explicit Wear(Memory& memory);

  /// How far a tick moves each of a channel's averages.
  struct Rates {
    float average, slow, reference, variance;
  };
  [[nodiscard]] Rates rates(std::uint32_t elapsed) const;
  /// Takes a channel's mean value since the last tick. While the references are not fixed, they
  /// learn from it if it is `healthy`.
  void take(std::size_t c, float mean, const Baselines& baselines, const Rates& rates, bool healthy);
  /// After `take` for each channel.
  void advance(std::uint32_t elapsed);
  /// Stops learning. Only from then on can wear open an episode.
  void fix(bool trusted);
  /// Takes a distance of the average from the reference, in the sensor's units, as healthy.
  void widen(std::size_t c, float distance);
  /// Begins to learn again.
  void forget();
  /// A channel has jumped to this value, which its average need not creep to.
  void jump(std::size_t c, float value);

  /// Takes a tick. Whether the channels have departed so far, or so much further, that it is news and
  /// `may_page`. If so, `leader` is the one that has gone farthest, and wear stands until they are back.
  bool find_news(const Baselines& baselines, bool may_page, std::size_t& leader);
  /// Takes a channel's present departure as known.
  void excuse(std::size_t c);
  void acknowledge();

  /// 0 within the healthy range, and 1 where this channel alone would open an episode.
  [[nodiscard]] float departure(std::size_t c, const Baselines& baselines) const;
  /// Whether a channel follows something slow, such as the weather, and has no one healthy level.
  [[nodiscard]] bool wanders(std::size_t c) const;
  /// Whether a value lies within this many `more` levels of the healthy range.
  [[nodiscard]] bool allows(std::size_t c, float value, float more) const;
  /// The average, in the sensor's units less the origin.
  [[nodiscard]] float average(std::size_t c) const;
  [[nodiscard]] bool stands() const { return state_->standing != 0; }

  /// Pools a channel of another monitor, whose origin is `shift` past this one's, with the weight `part`.
  void merge(std::size_t c, const Wear& other, std::size_t source, float shift, float part);
  [[nodiscard]] Channel& operator[](std::size_t c) const { return channel_[c]; }
  [[nodiscard]] State& state() const { return *state_; }

 private:
  /// How far from its reference a healthy channel's average may be.
  [[nodiscard]] float healthy_range(std::size_t c) const;
  /// How far the average is past `range`, in tolerances.
  [[nodiscard]] float excess(std::size_t c, float range, const Baselines& baselines) const;
  [[nodiscard]] float span() const;
  [[nodiscard]] float slow_memory() const { return span() / 16; }

  State* state_;
  Channel* channel_;
  std::uint16_t channels_;
};

}  // namespace tailwatch
