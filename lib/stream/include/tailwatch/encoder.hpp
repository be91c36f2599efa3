#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "tailwatch/partition.hpp"
#include "tailwatch/stages.hpp"
#include "tailwatch/status.hpp"
#include "tailwatch/support.hpp"
#include "tailwatch/table.hpp"

namespace tailwatch {

/// A small network that turns a sample into a heavy-tailed code, and names its class from that: by the code's
/// angle if it is extreme, and otherwise by the code itself. A sample that no class's Support
/// holds is unknown. It needs no memory but 800 bytes of stack.
///
/// Its table is a Header, a Scaling for each input, and three networks: for the logarithm of the code, for
/// extremes and for the bulk. Each has two layers. A layer is its offsets, then the weights of one input
/// after another. Last come, nested, a Partition of the known directions and a Support.
///
/// A table of an earlier release ends before the Support, and tells what is unknown by the known directions
/// and `novelty`. With a Support, these are empty and 0.
class Encoder final : public Labeller {
 public:
  static constexpr std::size_t max_inputs = 1024;
  static constexpr std::size_t max_width = 64;
  static constexpr std::size_t max_code = 16;

  struct Header {
    std::uint16_t inputs;
    std::uint16_t hidden;
    std::uint16_t code;
    std::uint16_t head_hidden;
    std::uint32_t classes;
    float threshold;  ///< The natural logarithm of the radius from which a code is extreme.
    float novelty;    ///< The squared deviation from which a direction that is not known cannot be chance.
  };
  struct Scaling {
    float centre;
    float inverse_spread;

    /// In spreads from the centre; 0 if missing.
    [[nodiscard]] float distance(float value) const;
    /// What the network sees: 0 at the centre or if missing, and growing as a logarithm far from it.
    [[nodiscard]] float operator()(float value) const;
  };

  /// Takes a model's `Part::encoder`. Until one is accepted, every label is `none`.
  Status open(Table table);
  [[nodiscard]] std::size_t channels() const { return header_.inputs; }
  [[nodiscard]] std::size_t classes() const { return header_.classes; }
  [[nodiscard]] std::size_t code_size() const { return header_.code; }

  // Inline, so that the class's type information comes from a caller that is built with it.
  Label label(std::span<const float> sample) override { return name(sample); }

  // How a known sample is named, by an encoder that has opened. A code is held as its natural logarithm.

  void encode(std::span<const float> sample, std::span<float> log_code) const;
  [[nodiscard]] Label classify(std::span<const float> log_code) const;

 private:
  [[nodiscard]] Label name(std::span<const float> sample) const;
  [[nodiscard]] bool has_new_direction(std::span<const float> sample) const;
  [[nodiscard]] Label name_known(std::span<const float> sample) const;

  Header header_{};
  const Scaling* scalings_ = nullptr;
  std::array<const float*, 3> networks_{};
  Partition known_;
  Support support_;
};

}  // namespace tailwatch
