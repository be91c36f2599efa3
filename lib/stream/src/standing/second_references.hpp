#pragma once

#include <cstddef>
#include <cstdint>

#include "expectation/expectation.hpp"
#include "features/feature.hpp"
#include "standing/spell.hpp"
#include "support/memory.hpp"

namespace tailwatch {

/// Keeps the monitor sensitive while a change lasts. The changed channel stands alone, and its baseline and
/// scale adapt to what it now reads. Its former ones are held here, and the change is over only when the
/// channel fits them again.
class SecondReferences {
 public:
  /// Why a channel has a second reference.
  enum class Reason : std::uint8_t {
    none,
    quiet,      ///< It varies far less than it did.
    returning,  ///< It seemed to be on its way back to health.
    routine,    ///< Such changes keep coming and going.
    accepted,   ///< By an operator, or by `accept_after`.
    fault,      ///< The only one that keeps an alarm standing.
  };
  struct Channel {
    float former = 0;        ///< The healthy baseline, which keeps in step with the channels that predict it.
    float former_scale = 0;  ///< The healthy scale.
    float offset = 0;        ///< The mean distance from `former`, in gates.
    float return_sum = 0;    ///< A cumulative sum of the evidence that the channel is back.
    std::uint32_t length = 0;  ///< Samples since the change.
    Spell quiet{};             ///< Samples since its level or its step was last past a gate.
    Reason reason{};
    std::uint8_t by_residual = 0;  ///< The offset is that of its residual, and not of its level.
    std::uint8_t shrinking = 0;    ///< The scale may go under the former one.
    std::uint8_t warming_up =
        0;  ///< The channel is too new to have a former scale, and learns as if it had not changed.
  };

  SecondReferences(Memory& memory, const Signals& signals, Expectation& expectation);

  /// Holds a channel's `healthy` baseline and its scale, unless it has a second reference already.
  void hold(std::size_t c, Reason reason, float healthy, bool by_residual, bool warming_up);
  /// Takes a sample of a channel that has one, and returns whether the channel is back. On a tick it also
  /// adapts the scale, and measures the change.
  bool update(std::size_t c, std::uint32_t elapsed);
  /// Makes the second reference the only one.
  void adopt(std::size_t c) { channel_[c] = {}; }
  /// Gives a channel its former baseline and scale again.
  void restore(std::size_t c);

  /// Notes a level or a step that is past its gate.
  void note_activity(std::size_t c);
  /// Takes a tick for a channel that moves. True if it has been quiet for so long that its scale should
  /// shrink.
  bool has_gone_quiet(std::size_t c, std::uint32_t elapsed);

  /// The size of the change: about 1 if it is just enough for an alarm.
  [[nodiscard]] float departure(std::size_t c) const;
  [[nodiscard]] bool held(std::size_t c) const { return channel_[c].reason != Reason::none; }
  [[nodiscard]] Channel& operator[](std::size_t c) const { return channel_[c]; }

 private:
  struct Misfit {
    float offset;  ///< In gates, with its sign.
    float size;    ///< The largest of the level, the residual and the step, in gates.
  };
  [[nodiscard]] Misfit misfit(std::size_t c) const;
  bool has_returned(std::size_t c, const Misfit& now, bool plain);
  void adapt(std::size_t c, const Misfit& now, std::uint32_t elapsed);
  [[nodiscard]] bool is_plain(std::size_t c) const;
  /// The mean offset, in gates, that a healthy channel keeps for a while by itself.
  [[nodiscard]] float chance_offset(std::size_t c) const;
  [[nodiscard]] float former_level(std::size_t c) const;
  /// The size of the latest change in a channel's value, over that which `scale` makes its gate; 0 if
  /// unknown.
  [[nodiscard]] float step_in_gates(std::size_t c, float scale) const;

  Channel* channel_;
  const Signals& in_;
  Expectation& expectation_;
};

}  // namespace tailwatch
