#pragma once

// Which of users' labels mean that nothing is wrong.

#include <optional>
#include <span>
#include <string>

#include "tailwatch/fit/classes.hpp"

namespace tailwatch::commands {

/// "ok", "normal" and the like, in any case.
bool is_healthy_word(std::string_view label);
/// "0", "false" or "no". It may also just be the first of several classes.
bool is_negative_word(std::string_view label);

/// The class that rows with no label become.
inline constexpr std::string_view unlabelled_class = "healthy";

/// A monitor that learnt labelled faults as usual behaviour would raise no event for them.
struct HealthyRows {
  std::string description;  ///< "class 'ok'".
  std::string label;
  fit::Places places;
  bool newly_labelled = false;  ///< They had no label, and are now the `unlabelled_class`.
};

/// The rows of the healthy class, and those with no label. The class is the one `named`, or else one that its
/// name or size gives away. If there is none, only faults were labelled, and this labels the other rows.
/// Empty if it finds too few rows or all of them. Throws DataError if no row has the label `named`.
std::optional<HealthyRows> settle_healthy_rows(std::span<std::string> labels, const std::string& named);

}  // namespace tailwatch::commands
