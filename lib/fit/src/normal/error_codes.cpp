#include "error_codes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "tailwatch/fast_math.hpp"

namespace tailwatch::fit {
namespace {

/// Each end of a channel may have this many codes, in one row in this many, this many ranges from the rest.
constexpr std::size_t most_codes = 3;
constexpr Eigen::Index rows_per_code = 10;
constexpr double least_ranges = 20;
/// No instrument reads this much, so it is a code even if the rest never move.
constexpr float overload = 1e30F;

/// The `most_codes + 1` outermost values at one end, with their counts.
template <class Outer>
class End {
 public:
  void add(float value) {
    if (counts_.size() > most_codes && Outer()(counts_.rbegin()->first, value)) return;
    ++counts_[value];
    if (counts_.size() > most_codes + 1) counts_.erase(std::prev(counts_.end()));
  }
  [[nodiscard]] std::vector<std::pair<float, Eigen::Index>> values() const {
    return {counts_.begin(), counts_.end()};
  }

 private:
  std::map<float, Eigen::Index, Outer> counts_;
};

using Values = std::vector<std::pair<float, Eigen::Index>>;

/// Whether the first `count` of `end` are codes, if the rest reach from the next to `other`.
bool are_codes(const Values& end, std::size_t count, float other, float origin, Eigen::Index rows) {
  Eigen::Index covered = 0;
  for (std::size_t i = 0; i < count; ++i) {
    // A machine that is off reads 0.
    if (end[i].first + origin == 0) return false;
    covered += end[i].second;
  }
  if (count == 0 || std::abs(end[count - 1].first) > overload) return true;
  const double range = std::abs(double{end[count].first} - other);
  return range > 0 && covered * rows_per_code <= rows &&
         std::abs(double{end[count - 1].first} - end[count].first) > least_ranges * range;
}

}  // namespace

std::vector<ErrorCode> find_error_codes(const Rows& rows, std::span<const float> origins) {
  std::vector<End<std::less<>>> lowest(origins.size());
  std::vector<End<std::greater<>>> highest(origins.size());
  for (Eigen::Index row = 0; row < rows.rows(); ++row) {
    for (std::size_t c = 0; const float value : sample_of(rows, row)) {
      if (!is_missing(value)) {
        lowest[c].add(value);
        highest[c].add(value);
      }
      ++c;
    }
  }

  std::vector<ErrorCode> codes;
  for (std::size_t c = 0; c < origins.size(); ++c) {
    const Values low = lowest[c].values();
    const Values high = highest[c].values();
    // The ends are judged together, since a code at one would widen the range for the other.
    std::pair<std::size_t, std::size_t> best{0, 0};
    for (std::size_t below = 0; below < low.size(); ++below) {
      for (std::size_t above = 0; above < high.size() && low[below].first <= high[above].first; ++above) {
        if (below + above > best.first + best.second &&
            are_codes(low, below, high[above].first, origins[c], rows.rows()) &&
            are_codes(high, above, low[below].first, origins[c], rows.rows())) {
          best = {below, above};
        }
      }
    }
    for (const auto& end : {std::span(low).first(best.first), std::span(high).first(best.second)}) {
      for (const auto& [value, count] : end) codes.push_back({c, value, count});
    }
  }
  return codes;
}

Rows without(const Rows& rows, std::span<const ErrorCode> codes) {
  Rows kept = rows;
  for (const ErrorCode& code : codes) {
    auto column = kept.col(static_cast<Eigen::Index>(code.channel)).array();
    column = (column == code.value).select(not_a_number, column);
  }
  return kept;
}

}  // namespace tailwatch::fit
