#pragma once

#include <cstdint>

namespace tailwatch {

/// A reading as the sum of two floats, so that a small change in a large total keeps its digits.
struct SplitFloat {
  float high = 0;
  float low = 0;

  static SplitFloat of(float x) { return {x, 0}; }
  static SplitFloat of(double x) {
    const auto high = static_cast<float>(x);
    return {high, static_cast<float>(x - double{high})};
  }
  static SplitFloat of(std::int32_t x) {
    return {static_cast<float>(x & ~0xff), static_cast<float>(x & 0xff)};
  }
};

/// The sample periods from one local time to the next; 1 if whole seconds cannot tell.
float periods_between(std::uint32_t from, std::uint32_t to, float sample_period);

/// Recognises a channel whose readings mean nothing as they stand, and converts them. Zeros have seen
/// nothing.
class Form {
 public:
  enum class Kind : std::uint8_t {
    gauge,    ///< It is watched as it reads.
    counter,  ///< A total, which is watched by its rate.
    angle,    ///< A direction in degrees, which is watched without the jump at its ends.
  };

  /// Takes a reading of a gauge, and the one in the sample before, or NaN. Not every sample is needed.
  void observe(float reading, float before);
  /// Takes every reading of a channel that is no gauge, `periods` sample periods after the sample before.
  /// Returns what is to be watched, or NaN. If the readings prove to be a gauge's after all, it becomes one.
  float convert(SplitFloat reading, float periods);
  /// Makes the next reading follow a gap.
  void skip() {
    if (kind_ != Kind::angle) periods_ = 0;
  }
  /// For a model: what it has learnt of a gauge is not to be thrown away, unless that has never moved.
  void keep_as_fitted() {
    if (no_counter_ != 0 || rises_ != 0) no_counter_ = no_angle_ = 1;
    doubt_ = 0;
    skip();
  }

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool settled() const { return no_counter_ != 0 && no_angle_ != 0; }
  /// For an angle: the reading that a converted value stands for.
  [[nodiscard]] double as_read(double value) const;

 private:
  void observe_counter(float reading);
  void observe_angle(float reading, float before);
  float to_rate(SplitFloat reading, float periods);
  float to_angle(float reading);
  [[nodiscard]] bool may_be_angle(float reading);

  SplitFloat last_;
  float periods_;  ///< One more than the periods since `last_`; 0 if there is none.
  float mark_;     ///< A counter's reading before it last fell, or the mean of an angle.
  Kind kind_;
  std::uint8_t rises_;
  std::uint8_t doubt_;  ///< Grows when a counter falls.
  std::uint8_t wraps_ : 3;
  std::uint8_t negative_ : 1;  ///< It has been under 0,
  std::uint8_t reflex_ : 1;    ///< or over 180.
  std::uint8_t no_counter_ : 1;
  std::uint8_t no_angle_ : 1;
};

}  // namespace tailwatch
