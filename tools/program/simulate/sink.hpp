#pragma once

#include <chrono>
#include <memory>

#include "mqtt/options.hpp"
#include "simulate/scenario.hpp"

namespace tailwatch::simulate {

/// Where samples go.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(const Sample& sample) = 0;
  /// Delivers what was written, and waits until then or until the program is asked to stop.
  virtual void wait_until(std::chrono::steady_clock::time_point then) = 0;
  virtual void finish() = 0;
};

/// Standard output, with a `truth` column.
std::unique_ptr<Sink> csv_sink(const Scenario::Traits& traits, bool timed);

/// One JSON object for each sample, as a device would send it: with no truth and no label.
std::unique_ptr<Sink> mqtt_sink(const Scenario::Traits& traits, const mqtt::Options& options,
                                std::string topic);

}  // namespace tailwatch::simulate
