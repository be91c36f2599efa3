#include "simulate/stream.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"
#include "simulate/dynamics.hpp"
#include "table/fields.hpp"
#include "table/time_text.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::simulate {
namespace {

constexpr double mean_gap_samples = 20;

double spread_of(std::vector<double>& values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  const double between_quartiles = values[values.size() * 3 / 4] - values[values.size() / 4];
  if (between_quartiles > 0) return between_quartiles / 1.349;
  // A channel that mostly holds one value.
  double squares = 0;
  for (const double value : values) squares += std::pow(value - values[values.size() / 2], 2);
  return std::sqrt(squares / static_cast<double>(values.size()));
}

bool has_size(const Fault& fault) { return fault.kind < Fault::Kind::stuck; }

}  // namespace

Stream::Stream(Scenario& scenario, Treatment treatment,
               std::function<void(const Fault&, std::uint64_t)> on_fault)
    : scenario_(scenario),
      treatment_(std::move(treatment)),
      on_fault_(std::move(on_fault)),
      random_(treatment_.seed),
      gap_random_(random_.bits()),
      fault_random_(random_.bits()),
      spreads_(scenario.traits().channels.size()),
      ailments_(scenario.traits().ailments.size()) {
  scenario.start_at(treatment_.start);
  sample_.values.resize(spreads_.size());
  if (treatment_.drift != 0 || treatment_.cycle != 0 || treatment_.step != 0 ||
      std::ranges::any_of(treatment_.faults, has_size)) {
    measure_spreads();
  }
  for (const Fault& fault : treatment_.faults) {
    faults_.push_back({fault});
    for (const std::size_t channel : fault.channels) {
      if (!has_size(fault) || fault.absolute || spreads_[channel] > 0) continue;
      throw DataError(fmt::format("\"{}\" never varies, so give the fault's size in its units, with by=",
                                  printable(scenario.traits().channels[channel].name)));
    }
  }
}

void Stream::measure_spreads() {
  const Scenario::Traits& traits = scenario_.traits();
  const std::uint64_t rows = traits.ends ? traits.rows : 4000;
  fit::Random random(0);
  std::vector<std::vector<double>> values(spreads_.size());
  for (std::uint64_t row = 0; row < rows; ++row) {
    scenario_.next(random, static_cast<double>(row) * treatment_.period, ailments_, sample_);
    for (std::size_t i = 0; i < values.size() && row % (1 + rows / 20'000) == 0; ++i) {
      if (std::isfinite(sample_.values[i])) values[i].push_back(sample_.values[i]);
    }
  }
  std::ranges::transform(values, spreads_.begin(), spread_of);
  scenario_.restart();
}

const Sample* Stream::next() {
  if (row_ == treatment_.rows && row_ > 0) return nullptr;
  sample_.faulty = false;
  const bool own_times = scenario_.traits().has_own_times;
  if (!own_times) {
    advance_clock();
    advance_faults();
  }
  const Time time = sample_.time;
  scenario_.next(random_, seconds_, ailments_, sample_);
  if (own_times) {
    if (!first_time_) first_time_ = sample_.time;
    if (sample_.time) seconds_ = seconds_between(first_time_, sample_.time);
    advance_faults();
  } else {
    sample_.time = time;
  }
  affect_sensors();
  ++row_;
  return &sample_;
}

std::size_t Stream::faults_to_come() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(faults_, [](const Running& each) { return !each.began; }));
}

void Stream::advance_clock() {
  if (treatment_.period == 0) return;
  if (row_ > 0 && gap_random_.uniform() < treatment_.gaps / (1 - treatment_.gaps) / mean_gap_samples) {
    ticks_ += 1 + static_cast<std::uint64_t>((mean_gap_samples - 0.5) * gap_random_.exponential());
  }
  seconds_ = static_cast<double>(ticks_++) * treatment_.period;
  const Time since = table::counted_time(seconds_, 1'000'000'000, Time::Kind::elapsed);
  sample_.time = treatment_.start;
  if (!since ||
      __builtin_add_overflow(sample_.time.nanoseconds, since.nanoseconds, &sample_.time.nanoseconds)) {
    throw DataError("the times would pass the year 2262; give a shorter --period or fewer --rows");
  }
}

void Stream::advance_faults() {
  const auto now = [&](const Extent& extent) {
    return extent.in_seconds ? seconds_ : static_cast<double>(row_);
  };
  std::ranges::fill(ailments_, 0);
  for (Running& running : faults_) {
    const Fault& fault = running.fault;
    if (!running.began && now(fault.start) >= fault.start.amount) {
      running.began = now(fault.length);
      running.first_row = row_;
      running.done = 0;
      on_fault_(fault, row_ + 1);
    }
    if (running.done < 1) running.done = (now(fault.length) - *running.began) / fault.length.amount;
    if (running.done < 1 && fault.kind == Fault::Kind::ailment) ailments_[fault.ailment] += fault.size;
  }
}

void Stream::affect_sensors() {
  const auto row = static_cast<double>(row_);
  for (std::size_t i = 0; i < spreads_.size(); ++i) {
    // Neighbouring channels drift apart, and peak at different times.
    const double drift = (i % 2 == 0 ? 1 : -1) * treatment_.drift * row / 10'000;
    const double phase = static_cast<double>(i) * treatment_.cycle_rows / 7;
    if (spreads_[i] > 0)
      sample_.values[i] +=
          spreads_[i] * (drift + treatment_.cycle * cycle(row + phase, treatment_.cycle_rows));
  }
  for (Running& running : faults_) {
    if (running.done < 1) injure(running);
  }
  for (std::size_t i = 0; i < spreads_.size(); ++i) {
    double& value = sample_.values[i];
    if (const double step = treatment_.step * spreads_[i]; step > 0) value = std::round(value / step) * step;
    if (const double steps = scenario_.traits().channels[i].steps; steps > 0)
      value = std::round(value * steps) / steps;
  }
}

void Stream::injure(Running& running) {
  using Kind = Fault::Kind;
  const Fault& fault = running.fault;
  sample_.faulty = true;
  if (running.held.empty()) running.held = sample_.values;
  for (const std::size_t channel : fault.channels) {
    double& value = sample_.values[channel];
    const double size = fault.size * (fault.absolute ? 1 : spreads_[channel]);
    if (fault.kind == Kind::spike || fault.kind == Kind::shift) value += size;
    if (fault.kind == Kind::drift) value += size * running.done;
    if (fault.kind == Kind::noise) value += size * fault_random_.normal();
    if (fault.kind == Kind::oscillation)
      value += size * cycle(static_cast<double>(row_ - running.first_row) + 1, 8);
    if (fault.kind == Kind::stuck) value = running.held[channel];
    if (fault.kind == Kind::dropout) value = table::no_value;
  }
}

}  // namespace tailwatch::simulate
