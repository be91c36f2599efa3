#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "routine/departure.hpp"
#include "routine/pace.hpp"
#include "routine/slow_features.hpp"

namespace tailwatch {

/// What holds for all channels in one block.
struct Circumstances {
  const Pace& pace;
  std::uint32_t now;  ///< Blocks so far.
  float threshold;    ///< The score that a page needs.
  bool fitted;        ///< The monitor has a model, so that a fault that recurs is one each time.
  bool learning;      ///< It is neither frozen nor held.
  bool answered;      ///< Some sample in the block was paged or explained, so nothing in it is news.
  bool recurring;     ///< Some was part of a change that keeps coming and going, which only the calendar can
                      ///< judge.
};

/// Judges one channel's blocks by its slow features, and keeps its departure standing. Zeros have seen
/// nothing.
class ChannelRoutine {
 public:
  /// What the path of single samples makes of the channel.
  enum class Status : std::uint8_t { healthy, accepted, at_fault, worn };
  /// Its strongest feature that is news.
  struct Lead {
    float score = -1;  ///< See `PageThreshold`; negative if there is none.
    std::uint8_t feature = 0;
  };

  /// Whether a change to this status leaves nothing of use in what it has learnt.
  [[nodiscard]] bool is_outdated_by(Status status) const;
  void forget() { *this = {}; }
  /// Begins a block.
  void begin(bool present, Status status, const Circumstances& in);
  /// Takes one in which it is present. `turn` counts blocks, and differs between channels to spread the work.
  Lead judge(Block& block, std::uint32_t turn, const Circumstances& in);
  /// After a break, a channel that follows the seasons may be found in another.
  void arrive(float level);
  /// How far its baseline should move, after learning a block.
  float learn(const Block& block, const Pace& pace);
  /// Makes a lead the channel's departure, unless one stands.
  void depart(const Lead& lead, const Block& block, const Pace& pace);

  /// Takes the distance from health of a sample that is unusual enough for a page. Returns whether that is no
  /// more than has come and gone three times.
  bool recurs(float distance);
  /// Takes a block after which such samples are over.
  void end_excursion(std::uint32_t now);
  void acknowledge();
  /// For a model: it is in no spell or departure, and all that it has seen was healthy.
  void prepare_start(std::uint32_t now);

  [[nodiscard]] bool present() const { return present_ != 0; }
  [[nodiscard]] bool stands() const { return departure_.stands(); }
  /// Something other than a whole hour has it in alarm.
  [[nodiscard]] bool is_in_alarm() const {
    return at_fault_ != 0 || (stands() && departure_.found_by().series != Series::last_hour);
  }
  /// It has departed from what its driver or its switch would have it read.
  [[nodiscard]] bool disagrees() const { return stands() && is_driven(departure_.found_by().series); }
  [[nodiscard]] bool is_mature(const Pace& pace) const { return features.age() > pace.maturity(); }
  /// It has been as it used to be for a whole day, though a fault stands in its single samples.
  [[nodiscard]] bool is_ordinary(const Pace& pace) const {
    return at_fault_ != 0 && is_mature(pace) && ordinary_ > pace.round();
  }
  [[nodiscard]] bool arriving() const { return departure_.arriving(); }
  [[nodiscard]] bool learns(const Circumstances& in) const { return in.learning && !is_frozen(in.pace); }
  [[nodiscard]] bool teaches_calendar(const Circumstances& in) const;
  [[nodiscard]] bool may_predict(const Pace& pace) const {
    return present() && at_fault_ == 0 && !disagrees() && !is_frozen(pace);
  }

  SlowFeatures features;

 private:
  [[nodiscard]] bool is_frozen(const Pace& pace) const;
  /// Its peaks are not to learn a fault that is under way.
  [[nodiscard]] bool keeps_peaks(const Circumstances& in) const { return in.fitted && is_mature(in.pace); }
  [[nodiscard]] bool is_news(std::size_t place, float size, const Circumstances& in) const;
  void hide(Block& block, const Pace& pace);
  void learn_peak(std::size_t place, float size, const Circumstances& in);
  void expire_peaks(const Circumstances& in);
  void end_fault(const Circumstances& in);

  Departure departure_;
  std::array<Peaks, 2> pages_;  ///< Of the distances that `recurs` takes, above and below.
  std::uint8_t present_;
  Status status_;
  std::uint16_t tainted_;   ///< Blocks of the present fault that were learnt from.
  std::uint16_t at_fault_;  ///< Blocks for which it has had that status.
  std::uint16_t
      ordinary_;  ///< Blocks in a row in which no slow average was unusual, since its status changed.
};

}  // namespace tailwatch
