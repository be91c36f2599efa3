#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "table/csv_text.hpp"
#include "table/reader.hpp"
#include "tailwatch/fast_math.hpp"
#include "tailwatch/fit/origin.hpp"
#include "tailwatch/margins.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::commands {
namespace {

struct RankOptions {
  std::string input;
  std::string reference;
  std::string tails = "upper";
  std::optional<std::uint64_t> horizon;
  table::Options table;
};

/// One channel's margins over doubles. Its first values show whether a float would lose it to its offset.
class RankedChannel {
 public:
  explicit RankedChannel(std::uint32_t horizon) : horizon_(horizon) { margins_.forget_after(horizon); }

  [[nodiscard]] float rank(double x, Side side) const { return margins_.rank(0, narrowed(x), side); }

  void learn(double x) {
    const float value = narrowed(x);
    margins_.update({&value, 1});
    if (first_.size() >= placing_values || !(std::abs(x) < largest_value)) return;
    first_.push_back(x);
    // Values that have not yet varied give no spread, and are themselves the safest origin.
    origin_ = fit::origin_of(first_).value_or(static_cast<float>(x));
    margins_ = Margins(memory_, 1);
    margins_.forget_after(horizon_);
    for (const double seen : first_) {
      const float again = narrowed(seen);
      margins_.update({&again, 1});
    }
  }

 private:
  static constexpr std::size_t placing_values = 16;

  [[nodiscard]] float narrowed(double x) const {
    return static_cast<float>(std::clamp(x - origin_, -1e38, 1e38));
  }

  std::uint32_t horizon_;
  std::vector<std::byte> memory_ = std::vector<std::byte>(Margins::memory_needed(1));
  Margins margins_{memory_, 1};
  std::vector<double> first_;
  double origin_ = 0;
};

void run_rank(RankOptions options) {
  table::require_one_stream(options.table);
  cli::Output output;
  cli::ProgressLine progress;
  options.table.before_wait = [&output] { output.flush(); };
  table::Reader input(options.input, options.table);
  const bool online = options.reference.empty();
  const auto horizon = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(options.horizon.value_or(TailView::max_horizon), TailView::max_horizon));
  std::vector<RankedChannel> channels;
  channels.reserve(input.channels().size());
  for (std::size_t c = 0; c < input.channels().size(); ++c) channels.emplace_back(horizon);

  if (!online) {
    options.table.channels = input.channels();
    // Both are measured in one way.
    options.table.waveform = {.rate = options.table.waveform.rate,
                              .known = input.waveforms(),
                              .allowed = input.waveforms() != nullptr};
    table::Reader reference(options.reference, options.table);
    std::uint64_t rows = 0;
    while (const table::Row* row = reference.next()) {
      for (std::size_t c = 0; c < channels.size(); ++c) channels[c].learn(row->values[c]);
      if (++rows % 4096 == 0) progress("reading the reference", reference.progress());
    }
    if (rows == 0) throw DataError(fmt::format("{} has no rows to rank against", reference.name()));
  }

  output.write(table::csv_line(input.channels()));
  const Side side = options.tails == "lower" ? Side::lower : Side::upper;
  std::vector<char> line(20 * channels.size());
  for (std::uint64_t rows = 1; const table::Row* row = input.next(); ++rows) {
    char* end = line.data();
    for (std::size_t c = 0; c < channels.size(); ++c) {
      const double x = row->values[c];
      if (!std::isnan(x)) end = fmt::format_to(end, FMT_COMPILE("{}"), channels[c].rank(x, side));
      *end++ = c + 1 < channels.size() ? ',' : '\n';
      if (online) channels[c].learn(x);
    }
    // A lone empty cell would read as an empty line, and be skipped.
    output.write(end - line.data() == 1 ? "\"\"\n" : std::string_view(line.data(), end));
    if (rows % 4096 == 0 && input.progress() > 0) progress("ranking", input.progress());
  }
  output.flush();
}

}  // namespace

cli::Command rank() {
  const auto options = std::make_shared<RankOptions>();
  cli::Command command{
      "rank",
      "Put every channel on one scale: V = 1 / tail probability",
      "  tailwatch rank today.csv --reference last-year.csv --tails lower",
      {{"INPUT", &options->input, "FILE", "A table of samples, or - for standard input", true},
       {"--reference", &options->reference, "FILE",
        "Rank against this table, and not against the rows so far"},
       {"--tails",
        &options->tails,
        "SIDE",
        "Which values count as extreme (default: upper)",
        false,
        {"upper", "lower"}},
       {"--horizon", &options->horizon, "N", "Halve the weight of the past whenever it reaches N values"}},
      [options] { run_rank(*options); }};
  cli::append(command.options, table::command_options(options->table));
  return command;
}

}  // namespace tailwatch::commands
