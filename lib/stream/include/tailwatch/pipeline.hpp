#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tailwatch/monitor.hpp"

namespace tailwatch {

class Regression;

struct Prediction {
  float value = 0;       ///< In the target's own units.
  bool extreme = false;  ///< The sample is as far out as those that the regression was learnt from.
};

/// The stages of a model that are open.
struct OpenStages {
  Labeller* labeller = nullptr;
  Scorer* scorer = nullptr;
  const Regression* regression = nullptr;
};

/// Opens one of a model's optional parts. An image links only those that it enables.
class Stage {
 public:
  static constexpr std::size_t object_size = 256;

  /// Floats of working memory.
  [[nodiscard]] virtual std::size_t floats_needed(std::size_t channels) const = 0;
  /// Builds the stage in `object`, and notes it in `stages`. It leaves `floats` as they are.
  virtual Status open(Table table, std::size_t channels, void* object, std::span<float> floats,
                      OpenStages& stages) const = 0;

  const Part part;

 protected:
  explicit constexpr Stage(Part own) : part(own) {}
  ~Stage() = default;
};

template <Part Which>
class StageOf final : public Stage {
 public:
  constexpr StageOf() : Stage(Which) {}
  [[nodiscard]] std::size_t floats_needed(std::size_t channels) const override;
  Status open(Table table, std::size_t channels, void* object, std::span<float> floats,
              OpenStages& stages) const override;
};

extern const StageOf<Part::scorer> scorer_code;
extern const StageOf<Part::classifier> classifier_code;
extern const StageOf<Part::regression> regression_code;
extern const StageOf<Part::encoder> encoder_code;

/// A monitor together with the optional stages of its model, all in one block of the caller's memory.
class Pipeline : public Monitor {
 public:
  static constexpr std::size_t size_on_32_bits = 792;

  /// `memory` is aligned to eight bytes. A model with other than `channels` inputs will be refused.
  Pipeline(std::span<std::byte> memory, std::uint16_t channels) : Monitor(memory), channels_(channels) {}

  /// Lets later models have this stage.
  void enable(const Stage& stage);
  void enable_all();
  /// The memory that `load` needs for this model, with the stages that are enabled. The same on every core.
  [[nodiscard]] std::size_t memory_for(const Model& model) const;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): a virtual call would link every stage.
  /// Begins from a model, and opens its stages. It must name the same channels, in the same order, as any
  /// model before it. If it is refused, everything goes on as it was.
  Status load(const Model& model);
  /// As `load`, for a model that is compiled into the image; see `Monitor::load_exported`.
  Status load_exported(const Model& model, const Resolver& resolver);
  /// Begins with no model.
  Status start(const Shape& shape, const Resolver& resolver = Resolver::everything);
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  [[nodiscard]] std::size_t channels() const { return channels_; }
  [[nodiscard]] OpenStages stages() const { return {config_.labeller, config_.scorer, regression_}; }

  // These take a sample as `push` does, and leave the monitor alone. A model with more inputs than a monitor
  // can watch has only these.

  /// `Label::none` if the model has no classifier or encoder.
  Label label(std::span<const float> sample);
  /// NaN if the model has no regression.
  Prediction predict(std::span<const float> sample);

 private:
  static constexpr std::size_t first_stage = static_cast<std::size_t>(Part::scorer);

  /// Whether a model has these channels, only stages that are enabled, and room.
  Status check(const Model& model) const;
  Status try_stages(const Model& model);
  /// Opens each stage in `trial_object` if there is one, and else for use.
  Status open_stages(const Model& model, void* trial_object);
  std::span<const float> less_origins(std::span<const float> sample);

  std::array<const Stage*, static_cast<std::size_t>(Part::waveform) - first_stage> enabled_{};
  const Regression* regression_ = nullptr;
  float* sample_ = nullptr;
  std::uint16_t channels_;
};

}  // namespace tailwatch
