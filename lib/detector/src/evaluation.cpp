#include "tailwatch/detector/evaluation.hpp"

#include <algorithm>

namespace tailwatch::detector {

void Evaluation::add(Track& track, bool faulty, const Score& score) {
  const bool warm = score.phase != Phase::warming_up;
  scores.emplace_back(warm ? score.rarity : 0, faulty);
  if (score.event == EventKind::open) {
    ++episodes;
    ++false_episodes;
    track.episode_false = true;
  }
  if (!faulty) {
    healthy_rows += warm ? 1 : 0;
    healthy_in_alarm += score.alarm() ? 1U : 0U;
    track.event_rows = 0;
    return;
  }
  if (track.event_rows++ == 0) {
    ++events;
    track.event_caught = false;
  }
  if (!score.alarm()) return;
  ++faulty_in_alarm;
  if (!std::exchange(track.event_caught, true)) delays.push_back(track.event_rows - 1);
  if (std::exchange(track.episode_false, false)) --false_episodes;
}

std::optional<double> Evaluation::average_precision() {
  std::ranges::sort(scores, std::greater{});
  double sum = 0;
  double found = 0;
  double found_before = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    found += scores[i].second ? 1 : 0;
    if (i + 1 < scores.size() && scores[i + 1].first == scores[i].first) continue;
    sum += (found - found_before) * found / static_cast<double>(i + 1);
    found_before = found;
  }
  return found > 0 ? std::optional(sum / found) : std::nullopt;
}

}  // namespace tailwatch::detector
