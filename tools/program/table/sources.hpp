#pragma once

#include <memory>

#include "table/batch.hpp"
#include "table/plan.hpp"

namespace tailwatch::table {

// The first two end the survey of the input. Their arguments must outlive them.

/// Each record is a sample.
std::unique_ptr<SampleSource> wide_source(Records& records, const Plan& plan, const Options& options);

/// Each series is a channel, and the records that share a time are a sample.
std::unique_ptr<SampleSource> long_source(Records& records, const Plan& plan, const Options& options,
                                          Summary& summary);

/// The samples of `from`, last first. They are held in memory.
std::unique_ptr<SampleSource> reversed_source(std::unique_ptr<SampleSource> from, std::string name);

}  // namespace tailwatch::table
