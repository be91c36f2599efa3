#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <numbers>
#include <numeric>

#include "report/sections.hpp"
#include "tailwatch/fit/mv_set.hpp"
#include "tailwatch/mv_set.hpp"

namespace tailwatch::report {
namespace {

constexpr float usual_mass = 0.9F;
constexpr std::size_t most_pairs = 6, most_points = 700, wedges = 30, fewest_to_learn_from = 30;

using ChannelPair = std::pair<std::size_t, std::size_t>;

/// The channel with the largest part in an extreme, and the one with the next.
ChannelPair leading_channels(const Extreme& extreme) {
  std::vector<std::size_t> order(extreme.evidence.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::partial_sort(order, order.begin() + 2, std::greater(),
                            [&](std::size_t c) { return extreme.evidence[c]; });
  return {order[0], order[1]};
}

/// The pairs that lead the most extremes. Those in which one channel stands alone fill what places are left.
std::vector<ChannelPair> busiest_pairs(const Run& run) {
  std::map<ChannelPair, double> weights;
  for (const Extreme& extreme : run.extremes) {
    const auto [a, b] = leading_channels(extreme);
    if (extreme.evidence[a] > 0)
      weights[std::minmax(a, b)] += 1e-3 + extreme.evidence[b] / extreme.evidence[a];
  }
  std::vector<ChannelPair> pairs;
  pairs.reserve(weights.size());
  for (const auto& entry : weights) pairs.push_back(entry.first);
  std::ranges::stable_sort(pairs, std::greater(), [&](const ChannelPair& pair) { return weights[pair]; });
  pairs.resize(std::min(pairs.size(), most_pairs));
  return pairs;
}

wire::Bytes learn_mv_set(const Run& run) {
  fit::Rows angles(run.extremes.size(), run.width);
  Eigen::Index count = 0;
  for (const Extreme& extreme : run.extremes) {
    if (!run.alarms[extreme.row]) std::ranges::copy(extreme.evidence, angles.row(count++).begin());
  }
  return count < Eigen::Index{fewest_to_learn_from} ? wire::Bytes{} : fit::fit_mv_set(angles.topRows(count));
}

bool is_usual(const MvSet& set, std::span<const float> angle) {
  return set.holds(set.partition().cell(angle), usual_mass);
}

double to_thousandths(double value) { return std::round(value * 1000) / 1000; }

Json pair_json(const Run& run, const MvSet& set, ChannelPair pair) {
  const auto [a, b] = pair;
  Json json{{"channels", {a, b}}, {"usual", Json::array()}, {"points", Json::array()}};
  std::vector<float> angle(run.width);
  for (std::size_t wedge = 0; wedge < wedges && !set.empty(); ++wedge) {
    // The outermost are judged on the axes, where an extreme of one channel alone lies.
    const double turn = std::numbers::pi / 2 * static_cast<double>(wedge) / (wedges - 1);
    angle[a] = static_cast<float>(std::abs(std::cos(turn)));
    angle[b] = static_cast<float>(std::sin(turn));
    json["usual"].push_back(is_usual(set, angle));
  }
  std::vector<const Extreme*> shown;
  for (const Extreme& extreme : run.extremes) {
    const auto [lead, next] = leading_channels(extreme);
    const bool alone = extreme.evidence[next] <= 0;
    if (extreme.evidence[lead] > 0 && (lead == a || lead == b) && (alone || next == a || next == b))
      shown.push_back(&extreme);
  }
  // Where other channels take part too, the set lies off this pair's plane; its members show its shadow.
  for (const Extreme* extreme : shown) {
    if (set.empty() || !is_usual(set, extreme->evidence)) continue;
    const double turn = std::atan2(extreme->evidence[b], extreme->evidence[a]) / (std::numbers::pi / 2);
    json["usual"][std::min(static_cast<std::size_t>(std::max(turn, 0.0) * wedges), wedges - 1)] = true;
  }
  for (std::size_t i = 0; i < shown.size(); i += 1 + shown.size() / most_points) {
    const Extreme& extreme = *shown[i];
    json["points"].push_back({to_thousandths(std::atan2(extreme.evidence[b], extreme.evidence[a])),
                              to_thousandths(run.rarities[extreme.row]), run.alarms[extreme.row] ? 1 : 0,
                              extreme.label.id});
  }
  return json;
}

}  // namespace

Json angles_json(const Run& run) {
  if (run.width < 2) return {{"source", "none"}, {"pairs", Json::array()}};
  const detector::SharedModel& model = run.detector->model();
  // That of a model of waveforms holds every direction.
  const bool from_model = model && run.detector->window() == nullptr && !model->view()[Part::mv_set].empty();
  const wire::Bytes learnt = from_model ? wire::Bytes{} : learn_mv_set(run);
  MvSet set;
  const bool opened =
      set.open(from_model ? model->view()[Part::mv_set] : Table(learnt)) == Status::ok && !set.empty();

  Json json{{"source", !opened ? "none" : from_model ? "model" : "recording"}, {"pairs", Json::array()}};
  for (const ChannelPair& pair : busiest_pairs(run)) json["pairs"].push_back(pair_json(run, set, pair));
  return json;
}

}  // namespace tailwatch::report
