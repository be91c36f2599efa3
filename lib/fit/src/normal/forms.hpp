#pragma once

#include <span>
#include <vector>

#include "tailwatch/fit/normal.hpp"

namespace tailwatch::fit {

/// The form of each channel, as a monitor would have it after all the rows. Any that has moved is settled.
std::vector<Form> find_forms(const Rows& rows, std::span<const float> origins);

/// Replaces the rows of counters and angles by what a monitor watches of them, whose origin is 0.
void convert_forms(std::span<Form> forms, std::span<const RowTime> times, float sample_period, Rows& rows,
                   std::span<float> origins);

}  // namespace tailwatch::fit
