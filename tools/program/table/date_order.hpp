#pragma once

#include "table/time_columns.hpp"

namespace tailwatch::table {

/// Reads as many records as it takes to tell the day from the month; `unknown` if the dates need no order.
/// Throws DataError, naming the option, if they cannot be told apart.
DateOrder find_date_order(Records& records, const TimeColumns& time);

}  // namespace tailwatch::table
