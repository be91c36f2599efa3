#pragma once

#include <array>
#include <cstdint>

#include "tailwatch/shape.hpp"
#include "tailwatch/table.hpp"

namespace tailwatch {

/// Of stored models and state.
inline constexpr std::uint8_t format_version = 2;

namespace format_1 {
/// The features that format 1 named by a number; none if it had no such number.
FeatureSet features(std::uint8_t number);
}  // namespace format_1

/// The tables of a model. Any but `origins` may be empty.
enum class Part : std::uint8_t {
  origins,     ///< One float for each input, taken off a sample before any other part sees it.
  start,       ///< The sections of state that a monitor starts from.
  modes,       ///< The operating modes of healthy rows.
  mv_set,      ///< The directions in which healthy extremes lie.
  scorer,      ///< A published anomaly score that replaces the default one.
  classifier,  ///< Names the class of an extreme.
  regression,  ///< Predicts another quantity.
  encoder,     ///< A learnt heavy-tailed code, with its classifiers.
  waveform,    ///< How raw waveforms become samples.
};
inline constexpr std::size_t part_count = 9;

/// What `fit` found, as views of constant data that must outlive every monitor that loads it.
struct Model {
  std::uint32_t id = 0;  ///< Ties a saved state to the model that it was learnt with. Never 0 once stored.
  Shape shape{};
  float false_alarm_rate = 0;  ///< Per sample; 0 leaves the default.
  float sample_period = 0;     ///< Seconds; 0 if unknown.
  std::array<Table, part_count> parts{};
  std::uint32_t names_crc = 0;           ///< Of the channels' names, in order; 0 if unknown.
  std::uint8_t format = format_version;  ///< That `Part::start` is in.

  constexpr Table operator[](Part part) const { return parts[static_cast<std::size_t>(part)]; }
};

}  // namespace tailwatch
