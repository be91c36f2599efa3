#include <algorithm>
#include <nlohmann/json.hpp>

#include "commands/finding_text.hpp"
#include "commands/fit_stage.hpp"
#include "tailwatch/detector/event_text.hpp"

namespace tailwatch::commands {
namespace {

/// Under this, even the variance of a tail is hard to measure.
constexpr double heavy_below = 3;

/// One line for each channel: its heavier tail says most of what to expect from it.
nlohmann::ordered_json tail_facts(const fit::Diagnostics& found, const std::vector<std::string>& names) {
  auto tails = nlohmann::ordered_json::array();
  for (std::size_t c = 0; c < found.upper_index.size(); ++c) {
    nlohmann::ordered_json tail{{"name", names[c]}};
    double least = INFINITY;
    for (const auto& [side, index] :
         {std::pair{"upper", found.upper_index[c]}, {"lower", found.lower_index[c]}}) {
      tail[side] = index ? nlohmann::ordered_json(rounded_estimate(index->value)) : nullptr;
      if (index) least = std::min(least, index->value);
    }
    if (std::isfinite(least)) tail["tail"] = least < heavy_below ? "heavy" : "light";
    tails.push_back(std::move(tail));
  }
  return tails;
}

std::string pattern_text(const fit::Pattern& pattern, const std::vector<std::string>& names) {
  constexpr std::size_t most_named = 4;
  std::string text;
  for (const Eigen::Index channel :
       std::span(pattern.channels).first(std::min(pattern.channels.size(), most_named))) {
    text += fmt::format("{}{} {}", text.empty() ? "" : " + ",
                        names[static_cast<std::size_t>(channel < 0 ? -1 - channel : channel)],
                        channel < 0 ? "low" : "high");
  }
  if (pattern.channels.size() > most_named)
    text += fmt::format(" + {} more", pattern.channels.size() - most_named);
  return text;
}

std::string diagnosis_text(const fit::Diagnostics& found) {
  if (found.events < fit::Diagnostics::enough_events) {
    return fmt::format(
        "Too few data to judge the extremes: these rows hold {} separate extreme events, and it takes {}. "
        "Record for longer.",
        found.events, fit::Diagnostics::enough_events);
  }
  if (!found.independence->holds()) {
    return "The largest events involve other channels than smaller ones do, so expect less of classes and "
           "predictions for events larger than any here.";
  }
  const auto& later = found.mv_set_holds;
  if (later && found.mv_set_holds_alternate && later->high < fit::Diagnostics::mv_set_mass - 0.1) {
    if (later->high >= found.mv_set_holds_alternate->low) {
      return "Too few data to have seen every direction that extremes take among so many channels. Record "
             "for longer.";
    }
    return "Later extremes lie in other directions than earlier ones, so the recording may not cover all "
           "that the machine does.";
  }
  return "Large and very large events look alike, so what was learnt should hold for larger ones.";
}

void add_diagnostics(const Training& training, wire::ModelFile& model) {
  const fit::Diagnostics found = fit::diagnose(training.rows, training.k, training.seed);
  nlohmann::ordered_json fact{{"summary", diagnosis_text(found)},
                              {"rows_examined", found.rows},
                              {"k", found.k},
                              {"separate_events", found.events}};
  if (found.independence) {
    fact["radius_and_angle"] = found.independence->holds() ? "independent" : "dependent";
    fact["p_value"] = found.independence->p_value;
  }
  if (const auto& mass = found.independent_channels) {
    fact["independent_channels"] =
        fmt::format("{:.2f} ({:.2f} to {:.2f})", mass->value, mass->low, mass->high);
  }
  for (const fit::Pattern& pattern : found.patterns) {
    fact["commonest_extremes"].push_back(
        {{"name", pattern_text(pattern, training.channels)}, {"share", share_text(pattern.share)}});
  }
  if (found.mv_set_holds) fact["later_extremes_in_90%_mv_set"] = share_text(*found.mv_set_holds);
  fact["tail_indices"] = tail_facts(found, training.channels);
  model.facts.push_back({"diagnostics", detector::json_line(fact)});
}

}  // namespace

FitStage diagnostics_stage() { return {{}, {}, add_diagnostics}; }

}  // namespace tailwatch::commands
