#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "support/memory.hpp"
#include "tailwatch/form.hpp"

namespace tailwatch {

class FrontEnd;

/// The form of each channel: which are counters or angles. Its functions are virtual so that an image links
/// them only if its resolver names this stage.
class Counters {
 public:
  explicit Counters(Memory& memory);
  static Counters* make(Memory& memory);

  /// What is to be watched of a channel that is no gauge.
  virtual float convert(std::size_t c, SplitFloat reading);
  /// Takes the latest sample. Gives a channel whose form has changed, and whose past means nothing now.
  virtual std::optional<std::size_t> observe(const FrontEnd& front_end);
  /// Samples were lost.
  void skip() {
    for (Form& form : forms) form.skip();
  }
  /// Takes the time of the sample after `row`, in seconds. If that one had a time too, rates are by the
  /// clock.
  virtual void set_time(std::uint32_t time, std::uint64_t row, float sample_period);
  void end_sample() { periods_ = 1; }

  /// Some channel is no gauge.
  [[nodiscard]] bool converting() const { return converting_; }
  /// Some channel has just proved to be a gauge after all, so `observe` is due.
  [[nodiscard]] bool changed() const { return reverted_.has_value(); }
  /// After the forms were set from outside.
  void renew();

  std::span<Form> forms;

 private:
  struct State {
    std::uint32_t time;
    std::uint32_t row;  ///< The low bits of the row that had it.
  };

  State* state_;
  float periods_ = 1;
  std::optional<std::uint8_t> reverted_;
  bool converting_ = false;
};

}  // namespace tailwatch
