#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tailwatch/fit/random.hpp"
#include "tailwatch/fit/rows.hpp"

namespace tailwatch::fit {

using Places = std::vector<Eigen::Index>;

/// A column of labels, numbered.
struct Classes {
  static constexpr int unlabelled = -1;

  std::vector<std::string> names;  ///< Sorted.
  Eigen::VectorXi ids;             ///< One for each row.
  std::optional<int> healthy{};    ///< The class that means no fault, if one is known to.

  [[nodiscard]] int count() const { return static_cast<int>(names.size()); }
};

/// An empty label leaves its row unlabelled. Throws DataError, naming `column`, if there are too few labelled
/// rows, one class, or too many.
Classes name_classes(std::span<const std::string> labels, std::string_view column);

/// The places of each class's members, in order.
std::vector<Places> members_of(const Eigen::VectorXi& ids, int classes);

/// Weights of mean 1, under which a class counts as the square root of its size: a rare one is heard, and a
/// common one still wins where the two cannot be told apart.
Eigen::VectorXf class_weights(const Eigen::VectorXi& ids, int classes);

/// A fold for each row, with every class spread evenly over the folds.
Eigen::VectorXi stratified_folds(const Eigen::VectorXi& ids, int classes, int folds, Random& random);

/// The places at which a condition holds.
Places places_where(const Eigen::Array<bool, Eigen::Dynamic, 1>& condition);

}  // namespace tailwatch::fit
