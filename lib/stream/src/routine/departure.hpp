#pragma once

#include <cstddef>
#include <cstdint>

#include "routine/slow_features.hpp"

namespace tailwatch {

/// A channel's departure from its routine, from its page until the feature that found it is ordinary again.
/// Zeros are none.
class Departure {
 public:
  /// Its feature is ordinary again at a size of `limit`.
  void begin(std::uint8_t feature, float limit, float context, bool mature);
  /// Makes it, or a change that was found otherwise, keep no alarm standing while it is learnt.
  void accept();
  /// Likewise for another season, whose baseline takes a whole day to find.
  void arrive() {
    stage_ = Stage::arriving;
    length_ = 0;
  }

  /// Takes its feature's new size. `mode` is that of the feature's residual.
  void note(float size, float mode);
  /// Takes the score of any feature of the channel, less the threshold.
  void note_score(Series series, float excess);
  /// Takes a block in which it could not show. That says nothing, for up to a `round` of them.
  bool is_hidden(std::uint32_t round);
  /// Takes a block; an accepted change may have been `learnt`. Returns whether it has just ended.
  bool advance(std::uint32_t round, bool learnt);

  [[nodiscard]] bool none() const { return stage_ == Stage::none; }
  [[nodiscard]] bool stands() const { return stage_ >= Stage::early; }
  [[nodiscard]] bool arriving() const { return stage_ == Stage::arriving; }
  /// Nothing is to be learnt of the channel.
  [[nodiscard]] bool freezes() const;
  [[nodiscard]] std::size_t feature() const { return feature_ % slow_features.size(); }
  [[nodiscard]] SlowFeature found_by() const { return slow_features[feature()]; }
  [[nodiscard]] std::uint16_t length() const { return length_; }
  /// Where it shows: its size in the sensor's units if the calendar found it, or else its mean mode.
  [[nodiscard]] float context() const { return context_; }

 private:
  enum class Stage : std::uint8_t {
    none,
    accepted,
    arriving,
    early,  ///< The routine is too new to be trusted, and is still being learnt.
    mild,   ///< It might be chance or a change of season, and is learnt if it goes on for long.
    severe,
  };

  float context_;
  std::uint16_t length_;  ///< Blocks since it began, or if there is none, since the last one ended.
  std::uint16_t quiet_;   ///< Blocks in a row in which the feature was ordinary.
  std::uint16_t hold_;    ///< How many of those end it.
  std::uint16_t hidden_;  ///< Blocks since it last showed, in which it could not have.
  std::uint16_t shown_;   ///< Values of the feature that were not ordinary.
  std::uint16_t faint_;   ///< Blocks since the channel was last nearly rare enough for a page.
  std::uint16_t limit_;   ///< See `shortened`.
  std::uint8_t feature_;
  Stage stage_;
};

}  // namespace tailwatch
