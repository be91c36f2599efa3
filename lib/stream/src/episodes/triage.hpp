#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "angles/evidence.hpp"
#include "episodes/disturbance.hpp"
#include "episodes/episodes.hpp"
#include "routine/routine.hpp"
#include "standing/standing.hpp"

namespace tailwatch {

/// Decides what is news, and so deserves a page: an `open` event. It remembers how far each channel was from
/// health when it was last paged.
class Triage {
 public:
  /// A fault takes this many samples to show its size and to reach its neighbours, which is all one page.
  static constexpr std::uint32_t onset_samples = 24;

  Triage(Memory& memory, const Signals& signals, Evidence& evidence, const WarmUp& warm_up,
         Standing& standing, Routine* routine, Disturbance& disturbance, const Episodes& episodes);
  static bool valid(Table section, const Shape& shape);

  /// Takes a sample of a disturbance that has reached the threshold, and is led by `symptom` of channel `c`.
  /// Sets the disturbance's handling.
  bool is_news(std::size_t c, Symptom symptom, float rarity, std::uint64_t row, bool may_be_routine);
  /// The fewest clear samples that should close an episode that this opens.
  [[nodiscard]] std::uint16_t hold_for(std::size_t c, Symptom symptom) const;
  /// True once for each channel whose disturbances have become routine.
  bool becomes_routine(std::size_t c);
  /// Takes the sample after one that seemed to be a way back, or a channel coming alive. If that has not gone
  /// on, it was a spike after all.
  std::optional<Cause> find_spike(float& rarity);
  /// A channel that is clearly worse than when it was paged, by its value if the sample is `alarming`, or
  /// else by its second baseline.
  std::optional<Cause> find_worse(bool alarming);
  /// A routine change that has lasted far longer than those before it.
  std::optional<Cause> find_overdue();
  /// Whether a channel has been paged in the open episode, or in one that it superseded.
  [[nodiscard]] bool is_known(std::size_t c) const { return episodes_.open() && paged(c) > 0; }

  /// Notes the channels of the latest sample that have evidence, or one channel, as paged.
  void note_evidence();
  void note(std::size_t c);
  void acknowledge();
  /// Notes a change of `length` samples that has come and gone.
  void note_return(std::size_t c, std::uint32_t length);
  /// Whether the open episode may be superseded yet by something sudden, or by something that has crept up.
  /// The more pages an alarm has had, the longer each lasts.
  [[nodiscard]] bool may_page(std::uint64_t row) const;
  [[nodiscard]] bool may_remind(std::uint64_t row) const;
  /// Likewise by a departure from routine.
  [[nodiscard]] bool may_follow_up(std::uint64_t row) const;
  void note_page(std::uint64_t row);
  /// The latest page was of something slow, which keeps nothing sudden waiting.
  void note_slow_page() { state_->quick_pages = 0; }
  /// Takes a tick.
  void forget(std::uint32_t elapsed);

  /// In the sensor's units; 0 if the channel was not paged.
  [[nodiscard]] float& paged(std::size_t c) const { return channel_[c].paged; }

 private:
  struct State {
    float suspect_rarity;          ///< 0 unless the last sample may prove to be a spike,
    std::uint16_t suspect;         ///< in this channel.
    std::uint8_t acknowledged;     ///< What was paged is no news until there has been a calm.
    std::uint8_t pages : 4;        ///< Since the last all clear,
    std::uint8_t quick_pages : 4;  ///< and the latest of them that came in quick succession.
    std::uint32_t longest;         ///< Of the changes that have come and gone.
  };
  struct Channel {
    float paged;
    float returns;  ///< A leaky count of changes that have come and gone; negative once they are called
                    ///< routine.
  };

  [[nodiscard]] float distance(std::size_t c, float value) const;
  [[nodiscard]] bool is_calm() const;
  /// Notes how far a channel is from health, and says whether it has gone as far three times before.
  bool recurs(std::size_t c);
  [[nodiscard]] bool is_routine(std::size_t c) const;

  State* state_;
  Channel* channel_;
  const Signals& in_;
  Evidence& evidence_;
  const WarmUp& warm_up_;
  Standing& standing_;
  Routine* routine_;
  Disturbance& disturbance_;
  const Episodes& episodes_;
};

}  // namespace tailwatch
