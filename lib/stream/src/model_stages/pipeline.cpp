#include "tailwatch/pipeline.hpp"

#include "tailwatch/fast_math.hpp"

namespace tailwatch {
namespace {

constexpr std::size_t float_block_size(std::size_t floats) { return (floats + 1) / 2 * 8; }

std::size_t monitor_size(const Model& model) {
  return model.shape.channels == 0 ? 0 : memory_needed(model.shape);
}

}  // namespace

static_assert(sizeof(void*) != 4 || sizeof(Pipeline) <= Pipeline::size_on_32_bits);

void Pipeline::enable(const Stage& stage) {
  enabled_[static_cast<std::size_t>(stage.part) - first_stage] = &stage;
}

std::size_t Pipeline::memory_for(const Model& model) const {
  std::size_t size = 0;
  for (const Stage* stage : enabled_) {
    if (stage == nullptr || model[stage->part].empty()) continue;
    size += Stage::object_size + float_block_size(stage->floats_needed(channels_));
  }
  return monitor_size(model) + (size == 0 ? 0 : float_block_size(channels_) + size);
}

Status Pipeline::check(const Model& model) const {
  if (model[Part::origins].size() != channels_ * sizeof(float) ||
      model.shape.channels != (channels_ > max_channels ? 0 : channels_) ||
      (config_.model.names_crc != 0 && model.names_crc != config_.model.names_crc)) {
    return Status::mismatch;
  }
  for (std::size_t i = 0; i < enabled_.size(); ++i) {
    if (enabled_[i] == nullptr && !model.parts[first_stage + i].empty()) return Status::stage_not_enabled;
  }
  if (reinterpret_cast<std::uintptr_t>(config_.memory.data()) % 8 != 0 ||
      reinterpret_cast<std::uintptr_t>(model[Part::origins].data()) % 4 != 0) {
    return Status::misaligned;
  }
  return memory_for(model) > config_.memory.size() ? Status::too_small : Status::ok;
}

// A stage is tried on the stack, since its place in memory may be in use by the running model. Inlined, that
// room would stay on the stack while the monitor loads.
[[gnu::noinline]] Status Pipeline::try_stages(const Model& model) {
  alignas(8) std::array<std::byte, Stage::object_size> trial;
  return open_stages(model, trial.data());
}

Status Pipeline::load(const Model& model) {
  const bool has_monitor = model.shape.channels != 0;
  Status status = has_monitor ? check_own_parts(model) : Status::ok;
  if (const Status fits = check(model); fits != Status::ok && status != Status::invalid) status = fits;
  if (status == Status::ok) status = try_stages(model);
  if (status != Status::ok) return status;
  if (has_monitor) load_checked(model);
  return open_stages(model, nullptr);
}

Status Pipeline::load_exported(const Model& model, const Resolver& resolver) {
  Status status = check(model);
  if (status == Status::ok && model.shape.channels != 0) status = Monitor::load_exported(model, resolver);
  return status == Status::ok ? open_stages(model, nullptr) : status;
}

Status Pipeline::open_stages(const Model& model, void* trial_object) {
  std::byte* const first = config_.memory.data() + monitor_size(model);
  std::size_t offset = float_block_size(channels_);
  OpenStages stages;
  for (const Stage* stage : enabled_) {
    if (stage == nullptr || model[stage->part].empty()) continue;
    std::byte* const object = first + offset;
    const std::span floats(reinterpret_cast<float*>(object + Stage::object_size),
                           stage->floats_needed(channels_));
    const Status status = stage->open(model[stage->part], channels_,
                                      trial_object != nullptr ? trial_object : object, floats, stages);
    if (status != Status::ok) return status;
    offset += Stage::object_size + float_block_size(floats.size());
  }
  if (trial_object != nullptr) return Status::ok;
  config_.model = model;
  sample_ = reinterpret_cast<float*>(first);
  regression_ = stages.regression;
  attach(stages.labeller);
  attach(stages.scorer);
  return Status::ok;
}

Status Pipeline::start(const Shape& shape, const Resolver& resolver) {
  const std::uint32_t names_crc = config_.model.names_crc;
  const Status status = shape.channels == channels_ ? Monitor::start(shape, resolver) : Status::mismatch;
  return status == Status::ok ? open_stages({.shape = shape, .names_crc = names_crc}, nullptr) : status;
}

std::span<const float> Pipeline::less_origins(std::span<const float> sample) {
  const auto* const origins = reinterpret_cast<const float*>(config_.model[Part::origins].data());
  for (std::size_t c = 0; c < channels_; ++c) {
    sample_[c] = c < sample.size() ? limited(sample[c] - origins[c], largest_value) : not_a_number;
  }
  return {sample_, channels_};
}

Label Pipeline::label(std::span<const float> sample) {
  return config_.labeller != nullptr ? config_.labeller->label(less_origins(sample)) : Label{};
}

}  // namespace tailwatch
