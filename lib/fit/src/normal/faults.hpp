#pragma once

#include <functional>

#include "replay.hpp"
#include "tailwatch/fit/normal.hpp"

namespace tailwatch::fit {

/// The few stretches of training rows that lie far beyond what the others lead one to expect. If there are
/// more than a few, they are how the machine behaves, and none is returned. `replay` has learnt every row.
std::vector<Stretch> find_faults(Replay& replay, Eigen::Index rows);

/// Leaves out the stretches that begin at one time of day on three days or more: they are a job, such as a
/// weekly test run. `time_of` gives a row's.
void drop_jobs(std::vector<Stretch>& faults, const std::function<RowTime(Eigen::Index)>& time_of);

}  // namespace tailwatch::fit
