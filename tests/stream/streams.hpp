#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <vector>

#include "support/memory.hpp"
#include "tailwatch/monitor.hpp"

namespace tailwatch::testing {

/// Four channels: 0 and 1 follow one slow quantity, 2 and 3 are noise. Each has a deviation of about 1.
class Plant {
 public:
  static constexpr std::uint16_t channels = 4;

  explicit Plant(unsigned seed) : random_(seed) {}

  std::vector<float> next() {
    shared_ = 0.9F * shared_ + std::sqrt(0.19F) * noise();
    return {shared_ + 0.1F * noise(), shared_ + 0.1F * noise(), noise(), noise()};
  }
  float noise() { return normal_(random_); }

 private:
  std::mt19937 random_;
  std::normal_distribution<float> normal_;
  float shared_ = 0;
};

/// A plant with gaps and with a fault of some kind now and then.
inline std::vector<float> eventful_samples(unsigned seed, int count) {
  Plant plant(seed);
  std::vector<float> samples;
  for (int i = 0; i < count; ++i) {
    std::vector<float> x = plant.next();
    if (i % 97 == 0) x[1] = not_a_number;
    if (i % 3000 > 2900) x[static_cast<std::size_t>(i / 3000 % 4)] += static_cast<float>(i % 7000) / 500;
    samples.insert(samples.end(), x.begin(), x.end());
  }
  return samples;
}

inline std::span<const float> sample_at(const std::vector<float>& samples, std::size_t row) {
  return {samples.data() + row * Plant::channels, Plant::channels};
}

/// The content of one section of a monitor's state.
inline std::span<std::byte> section(Monitor& monitor, Section id) {
  SectionHeader* const header = Memory(monitor.state().data(), monitor.shape()).find(id);
  return {reinterpret_cast<std::byte*>(header + 1), header->size};
}

/// A monitor of a Plant that keeps its events.
struct Watched {
  explicit Watched(unsigned seed, const Settings& settings = {.false_alarm_rate = 1e-5F}) : plant(seed) {
    monitor.configure(settings);
  }

  /// `damage(sample, i)` may change the i-th of the samples.
  template <class Damage>
  void run(int count, Damage&& damage) {
    for (int i = 0; i < count; ++i) {
      std::vector<float> sample = plant.next();
      damage(sample, i);
      if (monitor.push(sample).event != EventKind::none) events.push_back(monitor.event());
    }
  }
  void run(int count) {
    run(count, [](std::vector<float>&, int) {});
  }
  /// Learns, and forgets the events so far.
  void settle() {
    run(30'000);
    events.clear();
  }

  /// Begins again from a model of what has been learnt.
  void take_as_model() {
    start.resize(monitor.state().size());
    Model model{.id = 1, .shape = monitor.shape()};
    model.parts[static_cast<std::size_t>(Part::start)] = monitor.make_start(start);
    REQUIRE(monitor.load(model) == Status::ok);
  }

  [[nodiscard]] std::vector<Event> of(EventKind kind) const {
    std::vector<Event> found;
    for (const Event& event : events) {
      if (event.kind == kind) found.push_back(event);
    }
    return found;
  }

  [[nodiscard]] std::size_t pages() const { return of(EventKind::open).size(); }
  [[nodiscard]] bool in_alarm() const { return monitor.phase() == Phase::alarm; }
  /// Whether one spike of this size in a channel opens an episode that names it, within a sample.
  template <class Damage>
  bool catches(std::size_t channel, float size, Damage damage) {
    events.clear();
    run(2, [&](std::vector<float>& x, int i) {
      damage(x, i);
      x[channel] += i == 0 ? size : 0;
    });
    return pages() == 1 && of(EventKind::open)[0].causes()[0].channel == channel;
  }

  Plant plant;
  StaticMonitor<Plant::channels> monitor;
  std::vector<Event> events;
  std::vector<std::byte> start;
};

}  // namespace tailwatch::testing
