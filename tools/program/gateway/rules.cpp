#include "gateway/rules.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "mqtt/topic.hpp"

namespace tailwatch::gateway {

bool Rule::watches(std::string_view channel) const {
  const auto listed = [&](const auto& names) { return std::ranges::find(names, channel) != names.end(); };
  return !listed(ignore) && (channels.empty() || listed(channels));
}

Rulebook::Rulebook(std::vector<Rule> rules) : rules_(std::move(rules)), stamps_(read_stamps()) {
  Models loaded;
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    load_files(rules_[i], loaded);
    for (const std::string& filter : rules_[i].filters) {
      if (mqtt::is_topic(filter)) {
        exact_.emplace(filter, i);
      } else {
        patterns_.push_back({filter, i});
      }
    }
  }
}

const Rule* Rulebook::find(std::string_view topic) const {
  const auto exact = exact_.empty() ? exact_.end() : exact_.find(topic);
  const std::size_t before = exact == exact_.end() ? rules_.size() : exact->second;
  for (const Pattern& pattern : patterns_) {
    if (pattern.rule < before && mqtt::matches(pattern.filter, topic.data())) return &rules_[pattern.rule];
  }
  return before < rules_.size() ? &rules_[before] : nullptr;
}

std::vector<std::string> Rulebook::filters() const {
  std::vector<std::string> all;
  for (const Rule& rule : rules_) all.insert(all.end(), rule.filters.begin(), rule.filters.end());
  return all;
}

Rulebook::Stamps Rulebook::read_stamps() const {
  Stamps stamps{{"", {}}};
  for (const Rule& rule : rules_) {
    for (const std::string* path : {&rule.model_path, &rule.warm_start_path}) {
      std::error_code absent;
      if (!stamps.contains(*path)) stamps[*path] = std::filesystem::last_write_time(*path, absent);
    }
  }
  return stamps;
}

void Rulebook::load_files(Rule& rule, Models& loaded) {
  try {
    if (rule.settings.frozen && rule.model_path.empty() && rule.warm_start_path.empty()) {
      throw DataError("a frozen stream needs a model or a warm start, or it would never finish warming up");
    }
    detector::SharedModel& model = loaded[rule.model_path];
    if (!model && !rule.model_path.empty()) {
      auto read = std::make_shared<const wire::ModelFile>(wire::read_model(rule.model_path));
      if (!read->view()[Part::waveform].empty())
        throw DataError(rule.model_path +
                        " is a model of waveforms, which run on the device or under 'watch'");
      // Decoding leaves the tables unchecked; a detector checks them.
      const detector::Detector trial(read->channels, read, rule.settings);
      model = std::move(read);
    }
    std::shared_ptr<detector::Detector> warm;
    if (!rule.warm_start_path.empty()) {
      const wire::StateFile state = wire::read_state(rule.warm_start_path);
      if (!model && state.channels.empty())
        throw DataError(rule.warm_start_path + " does not name its channels");
      warm = std::make_shared<detector::Detector>(state.channels, model, rule.settings);
      const Shape usual = warm->monitor().shape();
      warm->restore(state, rule.warm_start_path);
      if (state.shape != usual)
        throw DataError(rule.warm_start_path +
                        " is of another size than a gateway's monitors; merge its states into a .twm and use "
                        "that as the model");
    }
    if (!rule.model || rule.model->id != model->id) rule.model = model;
    rule.warm_start = std::move(warm);
  } catch (const DataError& error) {
    throw DataError(rule.origin + error.what());
  }
}

bool Rulebook::refresh(Tally& tally) {
  Stamps stamps = read_stamps();
  Models loaded;
  bool new_model = false;
  for (Rule& rule : rules_) {
    const auto same = [&](const std::string& path) { return stamps.at(path) == stamps_.at(path); };
    if (same(rule.model_path) && same(rule.warm_start_path)) continue;
    const detector::SharedModel before = rule.model;
    try {
      load_files(rule, loaded);
    } catch (const DataError& error) {
      tally.fault(Fault::reload, fmt::format("{}; the version read before stays in use", error.what()));
    }
    if (rule.model == before) continue;
    new_model = true;
    cli::tell(printable(fmt::format("loaded the new {}", rule.model_path)));
  }
  stamps_ = std::move(stamps);
  return new_model;
}

}  // namespace tailwatch::gateway
