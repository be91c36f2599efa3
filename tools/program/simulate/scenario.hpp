#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "table/reader.hpp"
#include "tailwatch/fit/random.hpp"

namespace tailwatch::simulate {

struct Channel {
  std::string name;
  /// The sensor's steps in one unit; 0 if it has none.
  double steps = 0;
};

struct Sample {
  std::vector<double> values;
  Time time;
  std::string_view label;
  bool faulty = false;
};

/// A source of samples, before anything is done to its sensors.
class Scenario {
 public:
  struct Traits {
    std::vector<Channel> channels;
    std::uint64_t rows = 10'000;
    double period = 0;  ///< Seconds; with 0, its samples have no time unless they bring their own.
    double gaps = 0;    ///< The share of samples lost.
    bool waveform =
        false;  ///< Its rate says when its samples are, so their times are written only on request.
    bool has_own_times = false;
    bool labelled = false;
    bool ends = false;                           ///< It has no more than `rows`.
    std::vector<std::string> ailments = {};      ///< The faults of the machine itself.
    std::vector<std::string> usual_faults = {};  ///< As --fault takes them.
    std::string ailment_length = "100";          ///< Unless --fault gives one.
  };

  explicit Scenario(Traits traits) : traits_(std::move(traits)) {}
  virtual ~Scenario() = default;
  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// Sets the clock of a machine that keeps hours.
  void start_at(Time start) { start_ = start; }
  /// Goes back to the first sample.
  virtual void restart() {}
  /// The next sample, `seconds` after the first. `ailments` has the severity of each, 0 for none; they do not
  /// change what is drawn from `random`, so that runs with and without a fault can be compared.
  virtual void next(fit::Random& random, double seconds, std::span<const double> ailments,
                    Sample& sample) = 0;

 protected:
  /// The hours since a Monday's midnight, in the zone that the times are written in.
  [[nodiscard]] double clock_hours(double seconds) const {
    constexpr double monday_to_1970 = 3 * 86'400;
    const double start = static_cast<double>(start_.nanoseconds) / 1e9 + 60.0 * start_.offset_minutes;
    return (monday_to_1970 + start + seconds) / 3600;
  }

  Traits traits_;

 private:
  Time start_;
};

struct LawOptions {
  std::uint64_t dimension = 4;
  double delta = 0.3;
  double concentration = 0.5;
  std::vector<std::string> groups;  ///< "1+2".
};

std::unique_ptr<Scenario> pump();
std::unique_ptr<Scenario> bearing();
std::unique_ptr<Scenario> motor();
std::unique_ptr<Scenario> fridge();
std::unique_ptr<Scenario> office();
std::unique_ptr<Scenario> fan();
std::unique_ptr<Scenario> heater();
std::unique_ptr<Scenario> meters();
std::unique_ptr<Scenario> wind();
std::unique_ptr<Scenario> spectra();
/// Null if no law has this name. Throws UsageError.
std::unique_ptr<Scenario> law(const std::string& name, const LawOptions& options);
std::unique_ptr<Scenario> recording(const std::string& path, table::Options options);

}  // namespace tailwatch::simulate
