#include "report/run.hpp"

#include <algorithm>
#include <cmath>

#include "table/limits.hpp"

namespace tailwatch::report {
namespace {

constexpr std::size_t most_episodes = 300, most_notices = 20, most_extremes = 1500;

void keep_rarest(std::vector<Episode>& episodes) {
  std::ranges::stable_sort(episodes, std::greater(), &Episode::rarity);
  episodes.resize(std::min(episodes.size(), most_episodes));
  std::ranges::sort(episodes, {}, &Episode::first);
}

void follow_events(Run& run, const Score& score) {
  const std::size_t row = run.rows() - 1;
  if (score.event == EventKind::open) {
    if (!run.episodes.empty() && !run.episodes.back().closing) run.episodes.back().superseded = true;
    if (run.episodes.size() == 2 * most_episodes) keep_rarest(run.episodes);
    run.episodes.push_back(
        {detector::last_event(*run.detector), {}, row, row, run.detector->monitor().event().rarity});
    run.episodes.back().opening.before.clear();
    ++run.episode_count;
  }
  if ((score.event == EventKind::drift || score.event == EventKind::stale) &&
      run.notices.size() < most_notices) {
    run.notices.push_back(detector::last_event(*run.detector));
  }
  if (run.episodes.empty()) return;
  Episode& latest = run.episodes.back();
  if (score.alarm()) {
    latest.last = row;
    latest.rarity = std::max(latest.rarity, score.rarity);
  }
  if (score.event == EventKind::close) {
    latest.closing = detector::last_event(*run.detector);
    latest.rarity = latest.closing->event.rarity;
  }
}

void follow_window(Run& run, const Score& score, const detector::Window& window) {
  // More would blur the lines of a machine whose speed changes.
  constexpr std::size_t most_averaged = 32;
  if (!score.alarm() || run.episodes.empty()) return run.quiet_spectra.add(window.spectra);
  Episode& latest = run.episodes.back();
  if (!latest.opening.finding) latest.opening.finding = run.detector->finding();
  if (score.event == EventKind::open) run.episode_spectra = {};
  if (run.episode_spectra.count() == most_averaged) return;
  run.episode_spectra.add(window.spectra);
  latest.spectra = run.episode_spectra.levels(window.waveforms->plan());
}

/// Keeps every `stride`th extreme, and doubles the stride when there are too many.
class ExtremeSampler {
 public:
  [[nodiscard]] bool due() { return seen_++ % stride_ == 0; }
  void add(Extreme extreme) {
    kept.push_back(std::move(extreme));
    if (kept.size() < most_extremes) return;
    std::erase_if(kept, [place = 0](const Extreme&) mutable { return place++ % 2 == 1; });
    stride_ *= 2;
  }

  std::vector<Extreme> kept;

 private:
  std::size_t seen_ = 0, stride_ = 1;
};

}  // namespace

std::vector<double> Run::origins() const {
  std::vector<double> origins;
  for (std::size_t channel = 0; channel < width; ++channel) {
    std::vector<double> some;
    for (std::size_t row = 0; row < rows(); row += 1 + rows() / 1000) {
      if (std::isfinite(value(row, channel))) some.push_back(value(row, channel));
    }
    std::ranges::sort(some);
    origins.push_back(some.empty() ? 0 : some[some.size() / 2]);
  }
  return origins;
}

Run run_monitor(session::Session& session) {
  if (!session.monitored())
    throw DataError("this model only classifies, so there are no alarms to report; use 'score'");
  Run run;

  // Apart, so that one long episode does not crowd out the healthy extremes.
  ExtremeSampler quiet, alarmed;
  while (const table::Row* row = session.next()) {
    run.stream = row->stream;
    detector::Detector& detector = session.detector_for(*row);
    const Score score = detector.score(row->values, row->time, row->window);
    run.detector = &detector;
    run.width = row->values.size();
    for (std::size_t c = 0; c < run.width; ++c)
      run.values.push_back(row->window != nullptr ? row->window->waveforms->reading(c, row->values[c])
                                                  : row->values[c]);
    run.times.push_back(row->time);
    run.rarities.push_back(score.rarity);
    run.alarms.push_back(score.alarm());
    if (run.values.size() > table::max_loaded_values) {
      throw DataError("a report holds at most 500 million values; 'watch' has no such limit");
    }
    follow_events(run, score);
    if (row->window != nullptr) follow_window(run, score, *row->window);

    ExtremeSampler& sampler = score.alarm() ? alarmed : quiet;
    if (!score.extreme || std::isnan(score.rarity) || !sampler.due()) continue;
    Labeller* const labeller = detector.labeller();
    const std::span<const float> evidence = detector.monitor().evidence();
    sampler.add({run.rows() - 1,
                 labeller != nullptr ? labeller->label(detector.monitor().last_sample()) : Label{},
                 {evidence.begin(), evidence.end()}});
  }
  if (run.rows() == 0) throw DataError(session.reader().name() + " has no rows");
  keep_rarest(run.episodes);
  run.extremes = std::move(quiet.kept);
  run.extremes.insert(run.extremes.end(), alarmed.kept.begin(), alarmed.kept.end());
  return run;
}

}  // namespace tailwatch::report
