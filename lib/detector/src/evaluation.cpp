#include "tailwatch/detector/evaluation.hpp"

#include <algorithm>

namespace tailwatch::detector {

void Evaluation::add(Track& track, bool faulty, const Score& score) {
  const bool warm = score.phase != Phase::warming_up;
  scores.emplace_back(warm ? score.rarity : 0, faulty);
  if (!faulty) {
    healthy_rows += warm ? 1 : 0;
    healthy_in_alarm += score.alarm() ? 1U : 0U;
  }

  const std::uint64_t row = ++track.row;
  std::erase_if(track.events, [row](const Event& event) { return row - event.last_row > slack_rows; });
  std::erase_if(track.pages, [row](const Page& page) { return row - page.row > slack_rows; });
  if (faulty) {
    if (track.events.empty() || track.events.back().last_row + 1 < row) begin_event(track);
    track.events.back().last_row = row;
  }
  if (score.event == EventKind::open) add_page(track);
}

void Evaluation::begin_event(Track& track) {
  ++events;
  track.events.push_back({.first_row = track.row});
  for (Page& page : track.pages) {
    if (!std::exchange(page.near_event, true)) --false_pages;
    count_page(track.events.back(), page.row);
  }
}

void Evaluation::add_page(Track& track) {
  ++pages;
  track.pages.push_back({.row = track.row, .near_event = !track.events.empty()});
  // False until an event begins soon after it.
  if (track.events.empty()) ++false_pages;
  for (Event& event : track.events) count_page(event, track.row);
}

void Evaluation::count_page(Event& event, std::uint64_t row) {
  if (++event.pages == 1) delays.push_back(row - std::min(row, event.first_row));
  if (event.pages > pages_per_event) ++false_pages;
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
