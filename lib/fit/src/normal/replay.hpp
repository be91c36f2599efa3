#pragma once

#include <vector>

#include "tailwatch/fit/rows.hpp"
#include "tailwatch/trainer.hpp"
#include "tailwatch/wire/files.hpp"
#include "tailwatch/wire/host_monitor.hpp"

namespace tailwatch::fit {

using LocationScales = std::vector<Trainer::LocationScale>;
using RowFlags = std::vector<bool>;

/// Plays training rows to a trainer, as often as need be.
class Replay : private wire::HostMemory, public Trainer {
 public:
  /// `weights(from, to)` predicts one level from another. `modes` must outlive the replay. Baselines stand
  /// still in the rows that are `faulty`.
  Replay(const Rows& rows, const RowFlags& faulty, const Shape& shape, const LocationScales& channels,
         const Eigen::MatrixXf& weights = {}, Table modes = {});

  /// A cheaper replay that computes levels alone, against the baselines that `shape` would have.
  static Replay of_levels(const Rows& rows, const RowFlags& faulty, const Shape& shape,
                          const LocationScales& channels);

  /// Observes the rows before `end` from the first on, and calls `visit(row)` after each. `exact(row)` says
  /// which need their exact sizes, however ordinary they are.
  template <class Visit, class Exact>
  void run(Eigen::Index end, Visit visit, Exact exact) {
    rewind(channels_);
    for (Eigen::Index row = 0; row < end; ++row) {
      observe(sample_of(rows_, row), !faulty_[static_cast<std::size_t>(row)], exact(row));
      visit(row);
    }
  }
  template <class Visit>
  void run(Eigen::Index end, Visit visit) {
    run(end, visit, [](Eigen::Index) { return false; });
  }

  /// Learns the margins from every healthy row outside `[first, end)`.
  void learn_except(Eigen::Index first, Eigen::Index end);
  /// Every row's levels; 0 where a value is missing.
  Rows all_levels();
  /// See `Monitor::make_start`.
  wire::Bytes make_start();

 private:
  const Rows& rows_;
  const RowFlags& faulty_;
  const LocationScales& channels_;
};

}  // namespace tailwatch::fit
