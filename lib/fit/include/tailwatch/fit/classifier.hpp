#pragma once

#include <array>
#include <optional>

#include "tailwatch/fit/classes.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::fit {

enum class Learner { cells, logistic, sparse_logistic, tree, forest, knn };
inline constexpr std::array<std::string_view, 6> learner_names{"cells", "logistic", "sparse-logistic",
                                                               "tree",  "forest",   "knn"};

/// What the angle is taken of.
enum class Scale {
  natural,  ///< The square root of `V` in a heavy tail, and its logarithm in a light one.
  root,     ///< The square root of `V` in every tail.
  rank,     ///< `V` itself, as published.
};
inline constexpr std::array<std::string_view, 3> scale_names{"natural", "root", "rank"};

/// What is not given is chosen by cross-validation on the extremes.
struct ClassifierOptions {
  std::optional<Learner> learner;
  std::optional<Eigen::Index> k;
  std::optional<Scale> scale;
  std::optional<std::size_t> budget;  ///< Bytes for the whole table.
  std::uint64_t seed = 1;
  Progress progress;
};

/// One way to learn the rule for extremes, and how it did on extremes that it had not seen.
struct Trial {
  Learner learner = Learner::forest;
  int setting = 0;  ///< The bound on the weights of `sparse_logistic`, or the neighbours of `knn`.
  Scale scale = Scale::natural;
  Eigen::Index k = 0;

  double loss = 0;          ///< What trials are compared by.
  Eigen::VectorXi tested;   ///< Extremes of each class.
  Eigen::VectorXi correct;  ///< How many of those it named.
};

struct FittedClassifier {
  wire::Bytes table;  ///< For `Part::classifier`.
  Trial chosen;
  bool supports_each_class =
      true;  ///< If not, the budget was too small to tell new faults from known ones well.
};

/// Many classes take more, for their Support.
constexpr std::size_t default_classifier_budget(std::size_t channels) { return 5120 + 512 * channels; }

/// Throws DataError if the budget is too small, k is out of range, or no channel varies.
FittedClassifier fit_classifier(const Rows& rows, const Classes& classes,
                                const ClassifierOptions& options = {});

}  // namespace tailwatch::fit
