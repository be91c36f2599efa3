#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tailwatch/wire/files.hpp"

namespace tailwatch::fit {

/// A fault frequency, in turns of the shaft.
struct Order {
  std::string name;
  double order;
};

/// Those of the outer race, the inner race, a rolling element and the cage, for a bearing whose inner race
/// turns. The diameters are in any one unit.
std::vector<Order> bearing_orders(double elements, double element_diameter, double pitch_diameter,
                                  double contact_degrees);

struct SensorUnit {
  bool acceleration;   ///< Or else velocity.
  double millimetres;  ///< In one of the waveform's own units: mm/s² or mm/s.
};

/// What a user may say of a front end. Frequencies are in Hz.
struct WaveformChoices {
  std::optional<std::uint32_t> window;
  std::optional<double> overlap;  ///< A share of the window.
  std::vector<double> band_edges;
  std::vector<double> envelope_band;
  std::optional<SensorUnit> unit;
  std::vector<Order> orders;
};

/// What is known of the waveforms.
struct WaveformSurvey {
  double rate = 0;
  std::vector<std::string> axes;
  std::vector<std::string> slow;
  std::optional<std::size_t> speed;  ///< Which of `slow` has the running speed.
  double rpm = 0;                   ///< The fixed speed, or else a low one of those seen; 0 if none is known.
  std::uint32_t snapshot = 0;       ///< See `Plan::Header`.
  std::uint64_t usual_stretch = 0;  ///< The samples between breaks, if there are any.
  /// The unbroken stretches that a model is to be learnt from, if they are few enough to have been counted.
  std::vector<std::uint64_t> training;
};

/// A model's `Part::waveform`, and the names of the channels that it gives.
struct WaveformPlan {
  wire::Bytes table;
  std::vector<std::string> channels;
};

/// Chooses whatever the user has not. Throws DataError if the choices do not suit the waveforms.
WaveformPlan plan_waveforms(const WaveformChoices& choices, const WaveformSurvey& survey);

}  // namespace tailwatch::fit
