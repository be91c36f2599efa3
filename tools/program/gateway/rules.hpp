#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "gateway/names.hpp"
#include "gateway/payload.hpp"
#include "gateway/tally.hpp"
#include "tailwatch/detector/detector.hpp"

namespace tailwatch::gateway {

/// How to watch the streams on some topics.
struct Rule {
  std::vector<std::string> filters;
  Settings settings;
  detector::Anchorings anchorings;
  std::vector<std::string> channels;
  std::vector<std::string> ignore;
  std::vector<double> missing;
  FieldNames field_names;
  std::size_t levels = 0;    ///< How many of a topic's levels name its stream; 0 decides by the payload.
  double join_window = 0.5;  ///< Seconds that a sample waits for its other topics.
  double silent_after = 0;   ///< Seconds; 0 decides by how often the stream is heard.
  std::string model_path;
  std::string warm_start_path;
  std::string origin;  ///< Where the user named those files, for an error to start with.

  // Set by the rulebook.
  detector::SharedModel model;
  std::shared_ptr<const detector::Detector> warm_start;

  [[nodiscard]] bool watches(std::string_view channel) const;
};

/// The rules in force, with the files that they name.
class Rulebook {
 public:
  /// Earlier rules come first. Throws DataError if a file cannot be used.
  explicit Rulebook(std::vector<Rule> rules);

  /// Null if no rule matches. `topic` is followed by a zero byte.
  [[nodiscard]] const Rule* find(std::string_view topic) const;
  [[nodiscard]] std::vector<std::string> filters() const;
  [[nodiscard]] const std::vector<Rule>& rules() const { return rules_; }

  /// Reads the files that have changed. One that cannot be used is reported, and the old one stays in force.
  /// True if a rule has a new model.
  bool refresh(Tally& tally);

 private:
  struct Pattern {
    std::string filter;
    std::size_t rule;
  };
  using Stamps = std::map<std::string, std::filesystem::file_time_type>;
  using Models = std::map<std::string, detector::SharedModel>;

  [[nodiscard]] Stamps read_stamps() const;
  static void load_files(Rule& rule, Models& loaded);

  std::vector<Rule> rules_;
  ByName<std::size_t> exact_;  ///< So that a rule for each device costs no more than one rule.
  std::vector<Pattern> patterns_;
  Stamps stamps_;
};

}  // namespace tailwatch::gateway
