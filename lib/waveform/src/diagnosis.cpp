#include "tailwatch/waveform/diagnosis.hpp"

#include <utility>

namespace tailwatch::waveform {
namespace {

// All in decibels.

/// Three times the usual level.
constexpr float least_rise = 9.5F;
/// Noise lifts every line with it. One of a fault rises by more than the band that it was found in.
constexpr float least_lead = 3;
/// Impacts that keep no time lift all of a bearing's lines alike, and point to none of its parts.
constexpr float least_prominence = 5;

/// Whether a line of the envelope stands above the mean of its axis's others, if there are any.
bool is_prominent(const Analyser& analyser, std::size_t channel) {
  const std::span<const Measure> measures = analyser.plan().measures();
  const std::size_t own = channel % measures.size();
  const std::span<const float> levels = analyser.averages().subspan(channel - own);
  float margin = 0;
  for (std::size_t m = 0; m < measures.size(); ++m) {
    if (m != own && measures[m].kind == Measure::Kind::envelope_order)
      margin += levels[own] - levels[m] - least_prominence;
  }
  return margin >= 0;
}

/// The line that has risen most, among those that stand out.
Finding leading_line(const Analyser& analyser, const Monitor& monitor) {
  const Plan& plan = analyser.plan();
  const auto rise = [&](std::size_t c) { return analyser.averages()[c] - monitor.usual(c); };
  Finding best;
  float most = least_rise;
  for (std::size_t c = 0; c < plan.measured(); ++c) {
    const Measure& measure = *plan.measure_of(c);
    if (!measure.is_line() || !(rise(c) > most)) continue;
    const float latest_rise = analyser.sample()[c] - monitor.usual(c);
    const bool in_envelope = measure.kind != Measure::Kind::orders;
    const std::size_t broad =
        c - c % plan.measures().size() + (in_envelope ? Plan::envelope_band_measure : Plan::rms_measure);
    // The running speed may be most of the RMS, which then rises with it.
    if (!(latest_rise > least_rise && rise(c) - rise(broad) > (in_envelope ? least_lead : 0))) continue;
    if (in_envelope && !is_prominent(analyser, c)) continue;
    most = rise(c);
    best = {static_cast<std::uint16_t>(c), analyser.frequency(c), from_decibels(latest_rise)};
  }
  return best;
}

}  // namespace

bool Diagnosis::follow(const Analyser& analyser, const Monitor& monitor, Verdict verdict) {
  if (verdict.event == EventKind::open || !verdict.alarm()) *this = {};
  const Finding line = verdict.alarm() ? leading_line(analyser, monitor) : Finding();
  if (!line) return false;
  finding_ = line;
  const std::uint64_t bit = std::uint64_t{1} << line.channel % analyser.plan().measures().size() % 64;
  return (std::exchange(told_, told_ | bit) & bit) == 0;
}

}  // namespace tailwatch::waveform
