#include <fmt/format.h>

#include <array>
#include <cmath>

#include "simulate/scenario.hpp"

namespace tailwatch::simulate {
namespace {

constexpr std::size_t bin_count = 64;
constexpr double bin_hertz = 8;

/// Peaks at multiples of `order` times the shaft's speed, each `decay` times the last.
struct Signature {
  std::string_view label;
  double order;
  double decay;
  double sideband;  ///< How far either side of each peak a smaller one lies, in orders; 0 for none.
};

// The orders of a deep-groove bearing with nine balls.
constexpr std::array<Signature, 5> signatures{{{"imbalance", 1, 0.12, 0},
                                               {"misalignment", 2, 0.4, 0},
                                               {"outer_race", 3.585, 0.7, 0},
                                               {"inner_race", 5.415, 0.65, 1},
                                               {"ball", 4.713, 0.6, 0.398}}};

void add_peak(std::span<double> bins, double hertz, double height) {
  const double centre = hertz / bin_hertz - 0.5;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const double distance = static_cast<double>(i) - centre;
    if (std::abs(distance) < 3) bins[i] += height * std::exp(-distance * distance);
  }
}

void add_signature(std::span<double> bins, const Signature& signature, double shaft, double height) {
  for (int multiple = 1; multiple <= 5; ++multiple, height *= signature.decay) {
    const double hertz = multiple * signature.order * shaft;
    add_peak(bins, hertz, height);
    if (signature.sideband == 0) continue;
    for (const double side : {-1, 1}) add_peak(bins, hertz + side * signature.sideband * shaft, 0.4 * height);
  }
}

/// Independent, labelled envelope spectra. The size of a fault is heavy-tailed, and its class is its shape.
class Spectra final : public Scenario {
 public:
  Spectra() : Scenario({.channels = {}, .labelled = true}) {
    for (std::size_t i = 0; i < bin_count; ++i) {
      traits_.channels.push_back({fmt::format("hz{:03}", (static_cast<double>(i) + 0.5) * bin_hertz), 1000});
    }
  }

  void next(fit::Random& random, double, std::span<const double>, Sample& sample) override {
    const double shaft = 29.5 * (1 + 0.015 * random.normal());
    // Knocks from next door lift a healthy spectrum as high as a fault does, but all over.
    const double floor = std::pow(random.uniform(), -0.3);
    for (std::size_t i = 0; i < bin_count; ++i) {
      sample.values[i] = floor * (0.5 + 8.0 / static_cast<double>(i + 10)) * std::exp(0.3 * random.normal());
    }
    add_signature(sample.values, signatures[0], shaft, 2);
    sample.label = "healthy";
    sample.faulty = random.uniform() < 0.3;
    if (!sample.faulty) return;
    const Signature& signature = signatures[random.below(signatures.size())];
    add_signature(sample.values, signature, shaft, 2 * std::pow(random.uniform(), -0.7));
    sample.label = signature.label;
  }
};

}  // namespace

std::unique_ptr<Scenario> spectra() { return std::make_unique<Spectra>(); }

}  // namespace tailwatch::simulate
