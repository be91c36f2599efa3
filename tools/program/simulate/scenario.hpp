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
    bool has_own_times = false;
    bool labelled = false;
    bool ends = false;                           ///< It has no more than `rows`.
    std::vector<std::string> ailments = {};      ///< The faults of the machine itself.
    std::vector<std::string> usual_faults = {};  ///< As --fault takes them.
  };

  explicit Scenario(Traits traits) : traits_(std::move(traits)) {}
  virtual ~Scenario() = default;
  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// Goes back to the first sample.
  virtual void restart() {}
  /// The next sample, `seconds` after the first. `ailments` has the severity of each, 0 for none; they do not
  /// change what is drawn from `random`, so that runs with and without a fault can be compared.
  virtual void next(fit::Random& random, double seconds, std::span<const double> ailments,
                    Sample& sample) = 0;

 protected:
  Traits traits_;
};

struct LawOptions {
  std::uint64_t dimension = 4;
  double delta = 0.3;
  double concentration = 0.5;
  std::vector<std::string> groups;  ///< "1+2".
};

std::unique_ptr<Scenario> pump();
std::unique_ptr<Scenario> bearing();
std::unique_ptr<Scenario> spectra();
/// Null if no law has this name. Throws UsageError.
std::unique_ptr<Scenario> law(const std::string& name, const LawOptions& options);
std::unique_ptr<Scenario> recording(const std::string& path, table::Options options);

}  // namespace tailwatch::simulate
