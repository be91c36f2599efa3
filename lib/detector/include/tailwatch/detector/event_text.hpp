#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "tailwatch/detector/detector.hpp"

namespace tailwatch::detector {

/// An event with what it takes to put it into words. Channels and classes with no name are numbered.
struct NamedEvent {
  Event event;
  std::span<const std::string> channels;
  std::span<const std::string> classes;
  std::string_view stream;  ///< Left out if empty.
  Time time;
  Time opened;
  double sample_period = 0;
  std::vector<std::vector<double>> before;  ///< The samples up to the trigger, oldest first.
  std::span<const float> origins = {};
  std::uint32_t samples_seen = 0;               ///< That its rarity was measured against; 0 if unknown.
  std::optional<std::uint32_t> wall_time = {};  ///< See `Zone::wall_seconds`.
  std::array<Form, Event::max_causes> forms{};  ///< Of the channel of each cause.
  const Waveforms* waveforms = nullptr;         ///< If so, `event.length` counts windows.
  std::array<float, Event::max_causes> frequencies{};  ///< Of each cause that is a line, if known.
  waveform::Finding finding = {};                      ///< With a kind of `none`, it is itself the news.
};

/// A float with only its own digits, for JSON.
double shortest(float x);

/// "unknown" for a sample unlike every class that training saw.
std::string class_name(std::span<const std::string> classes, const Label& label);

/// The event that the detector's last sample raised, or what it `found`.
NamedEvent last_event(const Detector& detector, std::string_view stream = {});

nlohmann::ordered_json to_json(const NamedEvent& named);
/// "x: outer-race frequency (107 Hz) is 9 times its usual level"; empty if there is no finding.
std::string finding_words(const NamedEvent& named);
/// JSON on one line. Bytes that are not UTF-8 are replaced.
std::string json_line(const nlohmann::ordered_json& json);
/// A few lines for a person.
std::string to_text(const NamedEvent& named);

/// "about once in 40 days" or, with no period, "about once in 25,000 samples".
std::string return_period(double rarity, double sample_period);
/// The same for a rarity in this event, or "far beyond anything in 9 days of history" if the data cannot
/// support so long a period. Wear and sensor faults have none.
std::string how_rare(const NamedEvent& named, double rarity);
/// That, as words that can stand alone.
std::string chance_words(const NamedEvent& named, double rarity);
/// To a tenth.
double rounded_health(float health);
/// How often false alarms are to be expected, and whether that is far beyond the `samples` seen.
std::string describe_rate(double rate, double sample_period, double samples);

}  // namespace tailwatch::detector
