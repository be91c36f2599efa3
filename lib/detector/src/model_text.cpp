#include "tailwatch/detector/model_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tailwatch/detector/detector.hpp"
#include "tailwatch/detector/event_text.hpp"
#include "tailwatch/detector/words.hpp"
#include "tailwatch/wire/footprint.hpp"

namespace tailwatch::detector {
namespace {

using Description = nlohmann::ordered_json;

std::vector<std::string> names_of(FeatureSet features) {
  std::vector<std::string> names;
  for (const Listed& one : listed_features) {
    if (has(features, one.id)) names.emplace_back(one.name);
  }
  return names;
}

/// The name of a set, or else those of its features.
Description features_word(const Shape& shape) {
  if (shape.features == FeatureSet::levels) return "levels";
  if (shape.features == FeatureSet::rows) return "rows";
  if (with(with(shape.features, FeatureId::counters), FeatureId::routine) == FeatureSet::series)
    return "series";
  return fmt::format("{}", fmt::join(names_of(shape.features), ", "));
}

Description named_channels(const std::vector<std::string>& names) {
  Description channels = Description::array();
  for (const std::string& name : names) channels.push_back({{"name", name}});
  return channels;
}

std::string inline_text(const Description& value) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (value.is_number_float()) return fmt::format("{:.4g}", value.get<double>());
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_null() || value.empty()) return "none";
  if (!value.is_structured()) return value.dump();
  std::string text;
  for (const auto& [key, item] : value.items()) {
    std::string label = value.is_array() || key == "name" ? "" : printable(key) + " ";
    text += (text.empty() ? "" : ", ") + label +
            (item.is_array() ? "(" + inline_text(item) + ")" : inline_text(item));
  }
  return text;
}

void append_lines(std::string& text, const Description& object, std::size_t indent) {
  for (const auto& [key, value] : object.items()) {
    std::string label = printable(key);
    std::ranges::replace(label, '_', ' ');
    text += fmt::format("{:{}}{}:", "", indent, label);
    const bool long_list =
        value.is_array() && !value.empty() && value.front().is_structured() && value.front().size() > 1;
    if (value.is_object() && !value.empty()) {
      text += '\n';
      append_lines(text, value, indent + 2);
    } else if (long_list) {
      constexpr std::size_t most_lines = 16;
      for (std::size_t i = 0; i < std::min(value.size(), most_lines); ++i)
        text += fmt::format("\n{:{}}{}", "", indent + 2, inline_text(value[i]));
      if (value.size() > most_lines)
        text += fmt::format("\n{:{}}and {} more", "", indent + 2, value.size() - most_lines);
      text += '\n';
    } else {
      text += " " + inline_text(value) + "\n";
    }
  }
}

/// Facts come from the file, so their depth is bounded before anything walks them.
Description parse_fact(const wire::Fact& fact) {
  const auto shallow = [](int depth, Description::parse_event_t, Description&) { return depth < 8; };
  Description value = Description::parse(fact.value, shallow, false);
  return value.is_discarded() ? Description() : value;
}

}  // namespace

Description describe_model(const wire::ModelFile& model) {
  Description json{{"kind", "model"}, {"rows", model.rows}, {"channels", named_channels(model.channels)}};
  if (const auto waveforms = Waveforms::of(model)) json["waveforms"] = waveforms->describe();
  if (!model.classes.empty()) json["classes"] = model.classes;
  if (!model.target.empty()) json["target"] = model.target;
  if (model.sample_period > 0) json["sample_period"] = shortest(model.sample_period);
  if (model.shape.channels != 0) {
    const Detector detector({}, SharedModel(SharedModel(), &model), {});
    const Monitor& monitor = detector.monitor();
    json["features"] = features_word(model.shape);
    json["feature_names"] = names_of(model.shape.features);
    json["false_alarm_rate"] = shortest(monitor.false_alarm_rate());
    json["false_alarms"] =
        describe_rate(monitor.false_alarm_rate(), model.sample_period, monitor.calibration_samples());
  }
  for (const wire::Fact& fact : model.facts) json.emplace(fact.key, parse_fact(fact));
  const wire::Footprint cost = wire::footprint(model);
  json["ram_bytes"] = cost.ram;
  json["flash_bytes"] = cost.flash;
  return json;
}

Description describe_state(const wire::StateFile& state, const std::string& name) {
  const wire::HostMonitor monitor(state, name);
  constexpr std::array phases{"warming up", "normal", "alarm"};
  Description json{
      {"kind", "state"},
      {"rows", monitor.rows()},
      {"phase", phases.at(static_cast<std::size_t>(monitor.phase()))},
      {"episodes", monitor.episodes()},
      {"health", rounded_health(monitor.health())},
      {"features", features_word(state.shape)},
      {"model", state.model_id != 0 ? Description(fmt::format("{:08x}", state.model_id)) : Description()},
      {"calibration_samples", monitor.calibration_samples()},
      {"radial_threshold", std::round(monitor.radial_threshold())},
      {"bytes", state.sections.size()}};
  if (state.clock.spacing.period > 0)
    json["sample_period"] = shortest(static_cast<float>(state.clock.spacing.period));
  if (!state.stream.empty()) json["stream"] = state.stream;
  std::vector<float> shares(state.shape.channels);
  monitor.angular_measure(shares);
  for (std::size_t c = 0; c < shares.size(); ++c) {
    json["channels"].push_back(
        {{"name", c < state.channels.size() ? state.channels[c] : fmt::format("c{}", c + 1)},
         {"health", rounded_health(monitor.health(c))},
         {"share_of_extremes", std::round(shares[c] * 1e3) / 1e3}});
  }
  return json;
}

std::string model_summary(const Description& model) {
  const auto count = [&](const char* key) { return fmt::group_digits(model.at(key).get<std::uint64_t>()); };
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:14}{}\n", label, value);
  };
  const auto fact = [&](std::string_view label, const char* place, std::string_view after = "") {
    if (const Description::json_pointer pointer(place); model.contains(pointer))
      line(label, inline_text(model[pointer]).append(after));
  };
  line("Rows", fmt::format("{}", count("rows")));
  if (!model.contains("waveforms")) fact("Channels", "/channels");
  fact("Waveforms", "/waveforms/summary");
  fact("Axes", "/waveforms/axes");
  fact("Measures", "/waveforms/measures");
  fact("Orders", "/waveforms/orders");
  fact("Slow", "/waveforms/slow");
  fact("Not watched", "/healthy_behaviour/not_watched_for_lack_of_values", ", for lack of values");
  fact("Healthy", "/healthy_behaviour/learnt_from");
  fact("Set aside", "/healthy_behaviour/set_aside_as_faults", ", as faults");
  fact("Error codes", "/healthy_behaviour/error_codes", ", not learnt");
  fact("Wandering", "/healthy_behaviour/wandering", "; a slow change there is not taken for wear");
  fact("Alarms", "/alarm_options");
  fact("Left out", "/healthy_behaviour/left_out_to_fit_ram");
  fact("Score", "/anomaly_score/method");
  fact("Classes", "/classes");
  fact("Named right", "/classifier/named_correctly", " of extremes that it had not seen");
  fact("Named right", "/encoder/named_correctly", " of rows that it had not seen");
  fact("Predicts", "/target");
  fact("Typical error", "/regression/typical_error");
  fact("False alarms", "/false_alarms");
  fact("Extremes", "/diagnostics/summary");
  line("On a device", fmt::format("{} bytes of RAM, {} of flash", count("ram_bytes"), count("flash_bytes")));
  return text;
}

std::string description_text(const Description& description) {
  std::string text;
  append_lines(text, description, 0);
  return text;
}

}  // namespace tailwatch::detector
