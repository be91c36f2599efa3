#include <nlohmann/json.hpp>

#include "report/sections.hpp"

namespace tailwatch::report {
namespace {

/// The axis that an episode is blamed on.
std::size_t axis_of(const Episode& episode, const waveform::Plan& plan) {
  if (episode.opening.finding) return episode.opening.finding.channel / plan.measures().size();
  for (const Cause& cause : episode.opening.event.causes()) {
    if (cause.channel < plan.measured()) return cause.channel / plan.measures().size();
  }
  return 0;
}

}  // namespace

Json spectra_json(const Run& run) {
  if (run.detector->window() == nullptr) return {};
  const detector::Waveforms& waveforms = *run.detector->window()->waveforms;
  const waveform::Plan& plan = waveforms.plan();
  const auto [points, envelope_points] = detector::MeanSpectra::points(plan);
  const auto pair_of = [&](std::span<const std::int16_t> levels, std::size_t axis) {
    if (levels.size() != plan.header().axes * (points + envelope_points)) return Json();
    const auto own = levels.subspan(axis * (points + envelope_points), points + envelope_points);
    return Json{{"signal", own.first(points)}, {"envelope", own.last(envelope_points)}};
  };

  const detector::SharedModel& model = run.detector->model();
  const bool fitted = model && !model->spectra.empty();
  const std::vector<std::int16_t> healthy = fitted ? model->spectra : run.quiet_spectra.levels(plan);
  const waveform::Measure& band = plan.measures()[waveform::Plan::envelope_band_measure];
  Json json{{"source", fitted ? "model" : "recording"},
            {"level_unit", detector::MeanSpectra::level_unit},
            {"resolution", plan.resolution()},
            {"reach", plan.header().rate / 2},
            {"envelope_reach", plan.header().rate / 2 / waveform::Plan::envelope_step},
            {"envelope_band", {band.low, band.high}},
            {"axes", Json::array()},
            {"episodes", Json::object()}};
  for (std::size_t axis = 0; axis < plan.header().axes; ++axis)
    json["axes"].push_back({{"name", waveforms.columns()[axis]}, {"healthy", pair_of(healthy, axis)}});
  for (const Episode& episode : run.episodes) {
    const std::size_t axis = axis_of(episode, plan);
    const waveform::Finding& finding = episode.opening.finding;
    const bool in_envelope =
        finding && plan.measure_of(finding.channel)->kind != waveform::Measure::Kind::orders;
    json["episodes"][std::to_string(episode.opening.event.episode)] = {
        {"axis", axis},
        {"levels", pair_of(episode.spectra, axis)},
        {"marked", in_envelope ? "envelope" : "signal"}};
  }
  return json;
}

}  // namespace tailwatch::report
