#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "table/reader.hpp"
#include "tailwatch/fit/rows.hpp"

namespace tailwatch::table {

/// A whole table in memory.
struct Table {
  std::vector<std::string> channels;
  fit::Rows rows;  ///< With `origins` taken off. Infinities are missing.
  /// 0, unless a channel's offset so dwarfs its spread that a float would lose the spread.
  std::vector<float> origins;
  std::vector<Time> times;  ///< Empty if the table has none.
  /// `extras[i][row]` is the cell of `Options::extras[i]`; empty if it is missing.
  std::vector<std::vector<std::string>> extras;
  /// The same cells as numbers; NaN if missing or not a number.
  std::vector<std::vector<double>> extra_numbers;
  std::shared_ptr<const detector::Waveforms> waveforms;  ///< Null unless the rows are windows.
  /// If the reader gave spectra: those of the windows with each value of the first extra, or else all under
  /// "".
  std::map<std::string, detector::MeanSpectra> spectra;
};

/// Reads what is left of a table. Throws DataError if that is no rows.
Table load(Reader& reader, const fit::Progress& progress = {});
Table load(const std::string& path, const Options& options, const fit::Progress& progress = {});

}  // namespace tailwatch::table
