#include "tailwatch/fit/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "commands/method_options.hpp"
#include "table/load.hpp"
#include "tailwatch/detector/event_text.hpp"

namespace tailwatch::commands {
namespace {

// In the order of fit::GroupMethod and fit::GroupTails.
constexpr std::array group_methods{"links", "damex", "clef", "mexico", "kmeans", "pca"};
constexpr std::array group_tails{"", "upper", "lower", "both"};

struct GroupsOptions {
  std::string input;
  std::string method = "links";
  std::string tails;
  std::optional<std::uint64_t> k;
  std::optional<std::uint64_t> count;
  std::optional<double> kappa;
  std::uint64_t seed = 1;
  bool json = false;
  PublishedOptions published;
  table::Options table;
};

fit::GroupOptions group_options(const GroupsOptions& given) {
  const std::string& method = given.method;
  given.published.check(method);
  require_applies(given.kappa.has_value(), method == "clef", "--kappa", "--method clef");
  require_applies(given.count.has_value(), method == "mexico" || method == "kmeans" || method == "pca",
                  "--count", "--method mexico, kmeans or pca");
  if (given.kappa && !(*given.kappa > 0 && *given.kappa < 1))
    throw cli::UsageError("--kappa must be between 0 and 1");
  if (!given.table.stream_by.empty())
    throw cli::UsageError("groups takes one machine's rows, so it cannot go with --stream-by");

  fit::GroupOptions options;
  options.method =
      static_cast<fit::GroupMethod>(std::ranges::find(group_methods, method) - group_methods.begin());
  options.tails =
      static_cast<fit::GroupTails>(std::ranges::find(group_tails, given.tails) - group_tails.begin());
  options.k = to_index(given.k);
  options.count = to_index(given.count);
  options.epsilon = given.published.epsilon;
  options.kappa = given.kappa;
  options.mexico = given.published.mexico();
  options.seed = given.seed;
  return options;
}

std::vector<std::string> names_at(const std::vector<Eigen::Index>& channels, const table::Table& table) {
  std::vector<std::string> names;
  names.reserve(channels.size());
  for (const Eigen::Index channel : channels)
    names.push_back(table.channels[static_cast<std::size_t>(channel)]);
  return names;
}

std::vector<std::string> names_on(const fit::Group& group, std::optional<Side> side,
                                  const table::Table& table) {
  std::vector<Eigen::Index> channels;
  for (const fit::Group::Member& member : group.members) {
    if (member.side == side.value_or(member.side)) channels.push_back(member.channel);
  }
  channels.erase(std::unique(channels.begin(), channels.end()), channels.end());
  return names_at(channels, table);
}

std::string groups_json(const fit::Grouping& grouping, const table::Table& table, const std::string& method) {
  using Json = nlohmann::ordered_json;
  Json json{
      {"groups", Json::array()}, {"families", Json::array()}, {"alone", names_at(grouping.alone, table)},
      {"method", method},        {"rows", table.rows.rows()}, {"k", grouping.k}};
  if (grouping.kappa) json["kappa"] = *grouping.kappa;
  for (const fit::Group& group : grouping.groups) {
    json["groups"].push_back({{"channels", names_on(group, {}, table)},
                              {"weight", group.weight},
                              {"strength", std::round(group.strength * 1000) / 1000},
                              {"rows", group.rows},
                              {"low", names_on(group, Side::lower, table)},
                              {"both_ways", group.both_ways}});
  }
  for (const auto& family : grouping.families) json["families"].push_back(Json(names_at(family, table)));
  return detector::json_line(json) + "\n";
}

std::string listed_names(const std::vector<std::string>& names) {
  return printable(fmt::to_string(fmt::join(names, ", ")));
}

std::string groups_text(const fit::Grouping& grouping, const table::Table& table) {
  if (grouping.groups.empty())
    return fmt::format("No channels are extreme together in these {} rows.\n",
                       fmt::group_digits(table.rows.rows()));
  std::string text = "weight  strength    rows  channels\n";
  for (const fit::Group& group : grouping.groups) {
    std::vector<std::string> sides;
    for (const Side side : {Side::upper, Side::lower}) {
      const auto names = names_on(group, side, table);
      if (!names.empty()) sides.push_back((side == Side::upper ? "high: " : "low: ") + listed_names(names));
    }
    if (group.both_ways) sides.emplace_back("and the reverse");
    text += fmt::format("{:5.0f}%  {:8.2f}  {:6}  {}\n", 100 * group.weight, group.strength, group.rows,
                        fmt::join(sides, "; "));
  }
  for (const auto& family : grouping.families) {
    text += "\nMore loosely linked: " + listed_names(names_at(family, table)) + "\n";
  }
  if (!grouping.alone.empty())
    text += "\nIn no group: " + listed_names(names_at(grouping.alone, table)) + "\n";
  return text;
}

void run_groups(const GroupsOptions& given) {
  const fit::GroupOptions options = group_options(given);
  cli::ProgressLine progress;
  const table::Table table = table::load(given.input, given.table, std::ref(progress));
  progress("finding groups", 0);
  const fit::Grouping grouping = fit::find_groups(table.rows, options);
  cli::show_status("");
  cli::Output output;
  output.write(given.json ? groups_json(grouping, table, given.method) : groups_text(grouping, table));
  output.flush();
}

}  // namespace

cli::Command groups() {
  const auto options = std::make_shared<GroupsOptions>();
  cli::Command command{
      "groups",
      "Find the channels that are extreme together",
      "  tailwatch groups rivers.csv\n"
      "  tailwatch groups plant.csv --method mexico --count 4 --json",
      {{"INPUT", &options->input, "FILE", "A table of samples, or - for standard input", true},
       {"--method",
        &options->method,
        "NAME",
        "links (the default) needs no tuning; the others are published methods",
        false,
        {group_methods.begin(), group_methods.end()}},
       {"--tails",
        &options->tails,
        "WHICH",
        "Which values are extreme (default: high ones, and for links low ones that stand out)",
        false,
        {group_tails.begin() + 1, group_tails.end()}},
       {"-k,--k", &options->k, "N", "How many of each channel's values are extreme (default: from the rows)"},
       {"--count", &options->count, "N", "mexico, kmeans, pca: how many clusters (default: from the data)"},
       {"--kappa", &options->kappa, "X",
        "clef: the least share of a group's extremes that take in all of it (default: 0.2, or more if need "
        "be)"},
       {"--seed", &options->seed, "N", "Seeds kmeans (default: 1)"},
       {"--json", &options->json, "", "Write JSON"}},
      [options] { run_groups(*options); }};
  cli::append(command.options, options->published.command_options());
  cli::append(command.options, table::command_options(options->table));
  return command;
}

}  // namespace tailwatch::commands
