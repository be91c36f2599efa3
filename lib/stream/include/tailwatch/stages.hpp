#pragma once

#include <cstdint>
#include <span>

namespace tailwatch {

// Optional stages of a model. A monitor reaches them through these interfaces, so that an image links only
// those that it attaches. Their samples have the model's origins taken off; NaN is a missing value.

struct Label {
  static constexpr std::int16_t none = -2;     ///< No classifier is attached.
  static constexpr std::int16_t unknown = -1;  ///< Unlike every class that training saw.

  std::int16_t id = none;    ///< Index into the model's class names.
  std::int16_t extreme = 0;  ///< 1 if the sample is as far out as those that the classes were learnt from.
  float confidence = 0;
};

class Labeller {
 public:
  virtual Label label(std::span<const float> sample) = 0;

 protected:
  ~Labeller() = default;
};

class Scorer {
 public:
  /// Finite, larger for rarer samples, and on a log scale. The monitor calibrates it.
  virtual float score(std::span<const float> sample) = 0;

 protected:
  ~Scorer() = default;
};

}  // namespace tailwatch
