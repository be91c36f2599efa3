#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "tailwatch/depth.hpp"
#include "tailwatch/rule.hpp"
#include "tailwatch/support.hpp"

namespace tailwatch {

/// Names the class of a sample: by its angle if it is extreme, and otherwise by its position. Its table is a
/// Header, each SeenRange, the powers of its AngleScale, then nested: the margins, a Partition of the known
/// directions, the Rule for extremes, the Rule for the bulk, and a Support.
///
/// A table of an earlier release ends before the Support, and tells what is unknown by the known directions,
/// `floor` and `novelty`. With a Support, these are empty and 0.
class Classifier : public Labeller {
 public:
  /// Sizes are on the scale of depths.
  struct Header {
    std::uint16_t channels;
    std::uint16_t classes;
    float threshold;  ///< The radius from which a sample is extreme.
    float pivot;      ///< Of the AngleScale.
    float floor;      ///< Of the excess depth.
    float novelty;    ///< The excess depth from which a direction that is not known cannot be chance.
  };

  static constexpr std::size_t floats_needed(std::size_t channels) { return 2 * channels; }

  explicit Classifier(std::span<float> memory) : memory_(memory) {}
  Classifier(const Classifier&) = delete;
  Classifier& operator=(const Classifier&) = delete;

  /// Takes a model's `Part::classifier`. Until one is accepted, every label is `none`.
  Status open(Table table);
  [[nodiscard]] std::size_t channels() const { return header_.channels; }
  [[nodiscard]] std::size_t classes() const { return header_.classes; }

  // Inline, so that the class's type information comes from a caller that is built with it.
  Label label(std::span<const float> sample) final { return name(sample); }

 private:
  Label name(std::span<const float> sample);
  /// Needs the sample's depths, in `memory_`.
  bool has_new_direction(std::span<const float> sample, const Reach& reach);

  std::span<float> memory_;
  Header header_{};
  std::optional<FrozenMargins> margins_;
  std::span<const SeenRange> seen_;
  AngleScale scale_;
  Partition known_;
  Rule extreme_;
  Rule bulk_;
  Support support_;
};

/// A classifier that owns its memory.
template <std::size_t Channels>
class StaticClassifier final : public Classifier {
 public:
  StaticClassifier() : Classifier(floats_) {}

 private:
  std::array<float, floats_needed(Channels)> floats_;
};

}  // namespace tailwatch
