#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "support/memory.hpp"
#include "tailwatch/event.hpp"
#include "tailwatch/settings.hpp"

namespace tailwatch {

/// Opens an episode for each piece of news, and closes the latest when nothing is wrong any more.
class Episodes {
 public:
  struct State {
    Event event;           ///< The latest.
    std::uint32_t number;  ///< Of the latest episode.
    std::uint32_t opened;  ///< The low bits of its first row.
    std::uint32_t clear;   ///< Samples in a row in which nothing was wrong.
    std::uint16_t hold;    ///< The fewest of those that close it, beside the off-delay.
    std::uint8_t open;
    std::uint8_t acknowledged;
  };
  /// See `Settings`.
  struct Options {
    std::uint16_t on_delay;
    std::uint16_t off_delay;
    std::uint32_t accept_after;
    float accept_after_seconds;
    std::uint32_t latch;
  };

  explicit Episodes(Memory& memory);
  static bool valid(Table section, const Shape& shape);

  /// Settings that are 0 leave the model's.
  void configure(const Settings& settings, float sample_period);
  /// For a model.
  void store_options(const Settings& settings);

  /// Whether the open episode is to close now whatever is wrong, and why.
  [[nodiscard]] Ending forced_ending(std::uint64_t row) const;
  /// Begins an episode, which supersedes any that is open. The event is complete but for its causes.
  Event& begin(float rarity, std::uint64_t row);
  /// Takes a sample of an open episode. It is `wrong` if it is unusual or a fault stands, and `lingers` while
  /// its disturbance lasts. Returns whether the episode has ended by itself.
  bool recovers(bool wrong, bool lingers, std::uint64_t row);
  void close(Ending ending, std::uint64_t row);
  /// Whether this rarity is the open episode's highest yet, which it then notes.
  bool peaks(float rarity);
  void acknowledge();
  /// Makes an event that belongs to no episode, and returns its kind.
  EventKind notice(EventKind kind, std::uint64_t row, const std::optional<Cause>& cause = {});

  [[nodiscard]] bool open() const { return state_->open != 0; }
  /// Samples in the open episode, up to and including `row`.
  [[nodiscard]] std::uint32_t length(std::uint64_t row) const {
    return static_cast<std::uint32_t>(row) - state_->opened + 1;
  }
  [[nodiscard]] std::uint32_t off_delay() const { return std::max(state_->hold, options_.off_delay); }
  /// The open episode may close on any sample, unless a fault `stands`.
  [[nodiscard]] bool needs_every_sample(bool stands) const;
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] State& state() const { return *state_; }

 private:
  State* state_;
  Options* stored_;
  Options options_{};
};

}  // namespace tailwatch
