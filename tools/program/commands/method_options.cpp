#include "commands/method_options.hpp"

#include <fmt/format.h>

namespace tailwatch::commands {

std::optional<Eigen::Index> to_index(std::optional<std::uint64_t> count) {
  if (!count) return {};
  return static_cast<Eigen::Index>(std::min<std::uint64_t>(*count, 1'000'000'000));
}

void require_applies(bool given, bool applies, std::string_view option, std::string_view methods) {
  if (given && !applies) throw cli::UsageError(fmt::format("{} goes with {}", option, methods));
}

std::vector<cli::Option> PublishedOptions::command_options() {
  return {{"--epsilon", &epsilon, "X",
           "damex: a channel takes part in an extreme above this share of the threshold"},
          {"--tau", &tau, "X", "mexico: how near, from 0 to 1, a mixture may come to a single channel"},
          {"--lambda", &lambda, "X", "mexico: the penalty on mixtures that share channels (default: 5)"}};
}

void PublishedOptions::check(std::string_view method) const {
  require_applies(epsilon.has_value(), method == "damex", "--epsilon", "--method damex");
  require_applies(tau.has_value(), method == "mexico", "--tau", "--method mexico");
  require_applies(lambda.has_value(), method == "mexico", "--lambda", "--method mexico");
  if (epsilon && !(*epsilon > 0 && *epsilon < 1)) throw cli::UsageError("--epsilon must be between 0 and 1");
  if (tau && !(*tau >= 0 && *tau <= 1)) throw cli::UsageError("--tau must be from 0 to 1");
  if (lambda && !(*lambda >= 0 && *lambda <= 1e12)) throw cli::UsageError("--lambda must be from 0 to 1e12");
}

}  // namespace tailwatch::commands
