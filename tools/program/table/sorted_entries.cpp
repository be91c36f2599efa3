#include "table/sorted_entries.hpp"

#include <algorithm>
#include <utility>

namespace tailwatch::table {

void SortedEntries::sort(std::size_t most_runs) {
  const auto earlier = [](const Entry& a, const Entry& b) { return a.time.nanoseconds < b.time.nanoseconds; };
  for (auto at = entries_.begin(); at != entries_.end() && runs_.size() <= most_runs; at = runs_.back().end)
    runs_.push_back({at, std::is_sorted_until(at, entries_.end(), earlier)});
  if (runs_.size() <= most_runs) return;
  std::stable_sort(entries_.begin(), entries_.end(), earlier);
  runs_ = {{entries_.begin(), entries_.end()}};
}

const Entry* SortedEntries::next() {
  if (given_ == entries_.size()) return nullptr;
  ++given_;
  for (;; ++run_) {
    if (run_ == runs_.size()) {
      run_ = 0;
      time_ = std::exchange(next_time_, INT64_MAX);
    }
    Run& run = runs_[run_];
    if (run.at == run.end) continue;
    if (run.at->time.nanoseconds == time_) return &*run.at++;
    next_time_ = std::min(next_time_, run.at->time.nanoseconds);
  }
}

}  // namespace tailwatch::table
