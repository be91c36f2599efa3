#pragma once

#include <Eigen/Core>
#include <optional>
#include <string_view>

#include "cli/command.hpp"
#include "tailwatch/fit/mexico.hpp"

namespace tailwatch::commands {

/// A count from the command line, as an index. One too large for an index is still far too large.
std::optional<Eigen::Index> to_index(std::optional<std::uint64_t> count);

/// Throws UsageError if an option was given that has no effect with the method chosen.
void require_applies(bool given, bool applies, std::string_view option, std::string_view methods);

/// The settings of DAMEX and MEXICO, which `fit` and `groups` share.
struct PublishedOptions {
  std::optional<double> epsilon;
  std::optional<double> tau;
  std::optional<double> lambda;

  std::vector<cli::Option> command_options();
  /// Throws UsageError if one is out of range, or is not for `method`.
  void check(std::string_view method) const;
  [[nodiscard]] fit::MexicoOptions mexico() const {
    return {tau, lambda.value_or(fit::MexicoOptions{}.lambda)};
  }
};

}  // namespace tailwatch::commands
