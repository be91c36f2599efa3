// How a monitor's memory gets its content: from nothing, from a model or from a saved state.

#include <algorithm>
#include <cstring>
#include <new>

#include "expectation/modes.hpp"
#include "migration/format_1.hpp"
#include "monitor/core.hpp"
#include "monitor/section_checks.hpp"
#include "tailwatch/monitor.hpp"

namespace tailwatch {
namespace {

class BytesSource final : public StateSource {
 public:
  BytesSource(Table bytes, const Shape& saved_shape, std::uint8_t saved_format) : bytes_(bytes) {
    size = bytes.size();
    shape = saved_shape;
    format = saved_format;
  }

  bool read(std::size_t offset, std::span<std::byte> bytes) override {
    std::ranges::copy(bytes_.subspan(offset, bytes.size()), bytes.begin());
    return true;
  }

 private:
  Table bytes_;
};

/// Copies each saved section over the monitor's own, if it has one of that kind and size.
Status copy_sections(StateSource& saved, const Memory& memory) {
  SectionHeader header{};
  for (std::size_t offset = 0; offset != saved.size; offset += header.size) {
    if (saved.size - offset < sizeof header) return Status::invalid;
    if (!saved.read(offset, std::as_writable_bytes(std::span(&header, 1)))) return Status::storage_failed;
    offset += sizeof header;
    const SectionHeader expected = expected_header(header.id, saved.shape);
    if (expected.size != 0 && header.version > expected.version) return Status::newer_version;
    if (header.size > saved.size - offset || (expected.size == 0 ? header.version == 0 : header != expected))
      return Status::invalid;
    SectionHeader* const own = memory.find(header.id);
    if (own == nullptr || *own != header) continue;
    if (!saved.read(offset, {reinterpret_cast<std::byte*>(own + 1), header.size}))
      return Status::storage_failed;
  }
  return Status::ok;
}

}  // namespace

Status Monitor::check_room(const Shape& shape) const {
  if (!is_valid(shape)) return Status::invalid;
  if (reinterpret_cast<std::uintptr_t>(config_.memory.data()) % 8 != 0) return Status::misaligned;
  return config_.memory.size() < memory_needed(shape) ? Status::too_small : Status::ok;
}

void Monitor::build_core() {
  static_assert(sizeof(Core) <= sizeof core_room_ && alignof(Core) <= 8);
  core_ = new (core_room_.data()) Core(config_, Memory(config_.memory.data(), shape()));
}

void Monitor::begin() {
  // Rows and episodes keep their numbering, so that events stay distinct.
  const std::uint64_t rows_before = rows();
  const std::uint32_t episodes_before = episodes();
  Memory::format(config_.memory.data(), shape());
  build_core();
  core_->reset();
  core_->rows() = rows_before;
  core_->alarm.episodes.state().number = episodes_before;

  const Memory memory(config_.memory.data(), shape());
  Table rest = config_.model.format == format_version ? config_.model[Part::start] : Table();
  SectionHeader header{};
  for (Table content; take_section(rest, header, content);) {
    SectionHeader* const own = memory.find(header.id);
    if (own != nullptr && *own == header && is_in_models(header.id))
      std::memcpy(own + 1, content.data(), content.size());
  }
  build_core();
  core_->configure();
}

void Monitor::adopt(const Model& model, const Resolver& resolver) {
  config_.model = model;
  config_.resolver = resolver;
  config_.mv_set.view(model.shape.features == FeatureSet::levels ? Table() : model[Part::mv_set]);
}

Status Monitor::start(const Shape& shape, const Resolver& resolver) {
  static constexpr SelfTeaching self_teaching{score_learnt_angle, &Relations::learn};
  config_.self_teaching = &self_teaching;
  return load_exported({.shape = shape}, resolver);
}

Status Monitor::load_exported(const Model& model, const Resolver& resolver) {
  if (const Status status = check_room(model.shape); status != Status::ok) return status;
  FeatureSet linked{};
  for (const tailwatch_feature* code : resolver.features) linked = with(linked, code->id);
  if (!within(model.shape.features, linked)) return Status::stage_not_enabled;
  if (!model[Part::mv_set].empty() && resolver.score_angle == nullptr) return Status::stage_not_enabled;
  adopt(model, resolver);
  begin();
  return Status::ok;
}

Status Monitor::check_own_parts(const Model& model) const {
  const Table start = model[Part::start];
  if (reinterpret_cast<std::uintptr_t>(start.data()) % 4 != 0) return Status::misaligned;
  if (!within(model.shape.features, FeatureSet::all)) return Status::newer_version;
  if (!is_valid(model.shape) || start.empty() || !Modes().open(model[Part::modes], model.shape.channels) ||
      (!model[Part::mv_set].empty() && MvSet().open(model[Part::mv_set]) != Status::ok)) {
    return Status::invalid;
  }
  if (model.format == format_version) {
    if (const Status status = check_sections(start, model.shape, false); status != Status::ok) return status;
  } else if (!format_1::valid(start, model.shape)) {
    return Status::invalid;
  }
  return check_room(model.shape);
}

Status Monitor::load(const Model& model) {
  if (!model[Part::scorer].empty() && config_.scorer == nullptr) return Status::stage_not_enabled;
  const Status status = check_own_parts(model);
  if (status == Status::ok) load_checked(model);
  return status;
}

void Monitor::load_checked(const Model& model) {
  // The core cannot be asked for anything once the shape has changed, but for the counts that `begin` keeps.
  adopt(model, Resolver::everything);
  relearn();
}

void Monitor::relearn() {
  if (shape().channels == 0) return;
  begin();
  if (config_.model.format == format_version) return;
  BytesSource start(config_.model[Part::start], shape(), config_.model.format);
  static_cast<void>(format_1::migrate(start, format_1::Kind::model, *core_, config_.model));
  build_core();
  core_->configure();
}

std::span<std::byte> Monitor::state() {
  return config_.memory.first(core_ != nullptr ? state_size(shape()) : 0);
}

Status Monitor::resume() {
  if (core_ == nullptr) return Status::mismatch;
  const Status status = check_sections(state(), shape(), true);
  if (status != Status::ok) {
    core_ = nullptr;
    relearn();
    return status;
  }
  build_core();
  core_->configure();
  return Status::ok;
}

Status Monitor::restore(std::span<const std::byte> saved, const Shape& saved_shape, std::uint8_t format) {
  BytesSource source(saved, saved_shape, format);
  return restore(source);
}

Status Monitor::restore(StateSource& saved) {
  Shape alike = saved.shape;
  alike.features = shape().features;
  if (core_ == nullptr || alike != shape()) return Status::mismatch;
  if (saved.format > format_version || !within(saved.shape.features, FeatureSet::all))
    return Status::newer_version;
  relearn();
  const Status status = saved.format == format_version
                            ? copy_sections(saved, Memory(config_.memory.data(), shape()))
                            : format_1::migrate(saved, format_1::Kind::state, *core_, config_.model);
  if (status == Status::ok) return resume();
  core_ = nullptr;
  relearn();
  return status;
}

std::span<std::byte> Monitor::make_start(std::span<std::byte> buffer) {
  for (std::size_t c = 0; c < shape().channels; ++c) {
    if (core_->standing.references.held(c)) core_->standing.references.restore(c);
  }
  core_->reservoir.prepare_start(static_cast<std::uint32_t>(rows()));
  const bool switches = core_->routine != nullptr && core_->routine->switches();
  core_->expectation.baselines.prepare_start(shape().is_series(), switches);
  core_->schedule.plan(core_->expectation.baselines.state().age);
  core_->calibration.prepare_start();
  core_->standing.sensors.prepare_start();
  core_->standing.wear.fix(true);
  for (std::size_t c = 0; c < shape().channels; ++c) {
    if (core_->expectation.baselines.placed(c)) core_->warm_up.take_as_learnt(c, WarmUp::mature_count);
  }
  // A monitor's first sample does not follow the last one learnt.
  core_->skip();
  if (core_->routine != nullptr) core_->routine->prepare_start();

  auto next = buffer.begin();
  Table rest = state();
  SectionHeader header{};
  for (Table content; take_section(rest, header, content);) {
    if (is_in_models(header.id))
      next = std::copy(content.data() - sizeof header, content.data() + content.size(), next);
  }
  return {buffer.begin(), next};
}

}  // namespace tailwatch
