#pragma once

// The C++ side of a header that `tailwatch export` wrote.

#include "tailwatch.h"
#include "tailwatch/pipeline.hpp"

namespace tailwatch {

constexpr Shape shape_of(const tailwatch_model& model) {
  return {model.channels, static_cast<FeatureSet>(model.features), model.knots, model.reservoir,
          model.history};
}

inline Model view_of(const tailwatch_model& exported) {
  static_assert(std::extent_v<decltype(exported.part_sizes)> == part_count);
  Model model{exported.id, shape_of(exported), exported.false_alarm_rate, exported.sample_period,
              {},          exported.names_crc};
  const auto* next = reinterpret_cast<const std::byte*>(exported.tables);
  for (std::size_t i = 0; i < part_count; ++i) {
    model.parts[i] = {next, exported.part_sizes[i]};
    next += padded(exported.part_sizes[i]);
  }
  return model;
}

/// Owns `Memory` bytes, and links the stages named. A sample of the wrong length does not compile.
template <const tailwatch_model& Exported, std::uint16_t Channels, std::size_t Memory, const auto&... Stages>
class ExportedMonitor : public Pipeline {
 public:
  static_assert(Exported.channels == 0 || memory_needed(shape_of(Exported)) <= Memory,
                "this model needs more memory than was given");
  static_assert(Exported.part_sizes[0] == Channels * sizeof(float),
                "this model has another number of channels");

  ExportedMonitor() : Pipeline(memory_, Channels) { (enable(Stages), ...); }

  using Pipeline::load;
  /// Begins from the exported model.
  Status load() {
    constexpr bool has_mv_set = Exported.part_sizes[static_cast<std::size_t>(Part::mv_set)] != 0;
    return load_exported(view_of(Exported), {{Exported.feature_code, Exported.feature_count},
                                             has_mv_set ? score_angle : nullptr});
  }

  Verdict push(std::span<const float, Channels> sample) {
    return Pipeline::push(std::span<const float>(sample));
  }
  Verdict push(std::span<const double, Channels> sample) {
    return Pipeline::push(std::span<const double>(sample));
  }
  Verdict push(std::span<const std::int32_t, Channels> sample) {
    return Pipeline::push(std::span<const std::int32_t>(sample));
  }
  template <class Sample>
  Verdict push(const Sample& sample, LocalTime time) {
    set_time(time);
    return push(sample);
  }

 private:
  alignas(8) std::array<std::byte, Memory> memory_;
};

}  // namespace tailwatch
