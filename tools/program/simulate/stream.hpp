#pragma once

#include <functional>

#include "simulate/fault.hpp"
#include "simulate/scenario.hpp"

namespace tailwatch::simulate {

/// What is done to a scenario's samples. Sizes are in each channel's spread: its standard deviation, were it
/// normal with the same quartiles.
struct Treatment {
  std::uint64_t seed = 1;
  std::uint64_t rows = 0;  ///< 0 for no end.
  double period = 0;       ///< Seconds; 0 gives no times, unless the scenario has its own.
  Time start;
  double gaps = 0;
  double drift = 0;  ///< In 10,000 rows.
  double cycle = 0;
  double cycle_rows = 1440;
  double step = 0;  ///< Of quantisation.
  std::vector<Fault> faults;
};

/// A scenario's samples with their times, gaps, sensor effects and faults.
class Stream {
 public:
  /// `on_fault` is told of each fault as it begins, with its row from 1. Throws DataError.
  Stream(Scenario& scenario, Treatment treatment, std::function<void(const Fault&, std::uint64_t)> on_fault);

  /// Null at the end.
  const Sample* next();
  /// Of the latest sample, since the first.
  [[nodiscard]] double seconds() const { return seconds_; }
  /// The faults whose time has not come.
  [[nodiscard]] std::size_t faults_to_come() const;

 private:
  struct Running {
    Fault fault;
    std::optional<double> began = {};  ///< In the unit of its length.
    std::uint64_t first_row = 0;
    double done = 1;  ///< The part of it that has passed; 1 when it is not under way.
    std::vector<double> held = {};
  };

  void measure_spreads();
  void advance_clock();
  void advance_faults();
  void affect_sensors();
  void injure(Running& running);

  Scenario& scenario_;
  Treatment treatment_;
  std::function<void(const Fault&, std::uint64_t)> on_fault_;
  // Apart, so that adding gaps or a fault changes nothing else.
  fit::Random random_, gap_random_, fault_random_;
  std::vector<double> spreads_, ailments_;
  std::vector<Running> faults_;
  Sample sample_;
  Time first_time_;
  std::uint64_t row_ = 0, ticks_ = 0;
  double seconds_ = 0;
};

}  // namespace tailwatch::simulate
