#include "tailwatch/trainer.hpp"

#include "monitor/core.hpp"

namespace tailwatch {

Status Trainer::start(const Shape& shape, std::uint32_t rows, Table modes) {
  Model model{.shape = shape};
  model.parts[static_cast<std::size_t>(Part::modes)] = modes;
  const Status status = load_exported(model, Resolver::everything);
  if (status != Status::ok) return status;
  core_->schedule.grow(rows);
  core_->schedule.state().ready = 1;
  core_->expectation.baselines.state().age = rows;
  return Status::ok;
}

void Trainer::set_weight(std::size_t from, std::size_t to, float weight) {
  if (core_->expectation.relations.kept()) core_->expectation.relations.weight(from, to) = weight;
}

void Trainer::rewind(std::span<const LocationScale> channels) {
  Baselines& baselines = core_->expectation.baselines;
  Wear& wear = core_->standing.wear;
  wear.forget();
  wear.state().planned = core_->schedule.age();
  for (std::size_t c = 0; c < channels.size(); ++c) {
    wear[c].reference = channels[c].baseline;
    wear[c].unit = channels[c].scale * channels[c].mean_level / mean_level;
    core_->front_end.stand_in(c) = baselines.baseline(c) = channels[c].baseline;
    baselines[c].resolution = channels[c].resolution;
    baselines[c].count = channels[c].scale > 0 ? core_->schedule.age() : 0;
    baselines.set_scale(c, channels[c].scale);
    baselines.sums()[c] = 0;
    if (channels[c].scale > 0) core_->warm_up.take_as_learnt(c, WarmUp::mature_count);
    core_->standing.assign_role(c);
  }
  baselines.state().age = core_->schedule.age();
  core_->restart();
  core_->schedule.state().sampler = {};
  core_->schedule.plan(baselines.state().age);
}

void Trainer::observe(std::span<const float> sample, bool healthy, bool exact) {
  const std::uint32_t elapsed = core_->schedule.advance();
  simd::run([&](auto unit) { core_->observe(unit, sample, exact); });
  const std::span<const Exceedance> found = core_->features.exceedances();
  exceedances_ = found.data();
  exceedance_count_ = found.size();
  if (!healthy) core_->expectation.baselines.discard(core_->expectation.roles);
  if (elapsed == 0) return;
  if (healthy) {
    for (std::size_t c = 0; c < shape().channels; ++c) {
      if (core_->warm_up.count(c) != 0) core_->standing.sensors.learn(c, core_->front_end, elapsed);
    }
    core_->standing.measure_wear(elapsed, true);
  }
  core_->follow_baselines(elapsed, true);
  core_->expectation.roles.renew();
  core_->schedule.plan(core_->schedule.age());
}

std::span<const float> Trainer::levels() const {
  return {core_->features.signals().levels, shape().channels};
}

float Trainer::baseline(std::size_t channel) const { return core_->expectation.baselines.baseline(channel); }

void Trainer::learn_margins(std::uint32_t bulk_weight) {
  core_->margin_learner.learn_whole({exceedances_, exceedance_count_}, bulk_weight);
}

Assessment Trainer::assess(bool exact) { return core_->assess({exceedances_, exceedance_count_}, exact); }

std::size_t Trainer::feature_count() const { return core_->features.all().size(); }

Trainer::FeatureView Trainer::feature(std::size_t place) const {
  const Feature& own = *core_->features.all()[place];
  return {own.margins, own.traits.sizes, own.traits.valid};
}

void Trainer::refresh_margins() { core_->margin_learner.refresh_all(); }

void Trainer::begin_routine(float sample_period, float false_alarm_rate) {
  config_.model.sample_period = sample_period;
  config_.model.false_alarm_rate = false_alarm_rate;
  core_->routine->blocks.state.length = 0;
  core_->configure_routine();
}

void Trainer::learn_routine(std::span<const float> sample) {
  const bool full = simd::run([&](auto unit) {
    core_->front_end.take(unit, sample);
    return core_->routine->blocks.take(unit, core_->front_end.values());
  });
  if (full)
    core_->routine->end_block({.fitted = false, .learning = true, .disturbed = false, .paging = false});
}

void Trainer::set_form(std::size_t channel, const Form& form) {
  core_->front_end.counters->forms[channel] = form;
}

void Trainer::calibrate(float healthy_score) { core_->calibration.scores.add(healthy_score); }

void Trainer::offer_extreme(std::uint32_t age, const Assessment& assessment,
                            std::span<const float> evidence) {
  if (core_->reservoir.reaches(assessment.log_radius))
    core_->reservoir.offer(static_cast<std::uint32_t>(rows()) - age, assessment, evidence);
}

void Trainer::set_alarm_options(const Settings& settings) { core_->alarm.episodes.store_options(settings); }

void Trainer::set_drift_limit(std::size_t channel, float limit) {
  core_->expectation.baselines[channel].drift_limit = limit;
}

void Trainer::widen_healthy_range(std::size_t channel, float distance) {
  core_->standing.wear.widen(channel, distance);
}

void Trainer::set_fence(std::size_t channel, float level) { core_->warm_up.set_fence(channel, level); }

void Trainer::set_origins(std::span<const float> origins) {
  std::ranges::copy(origins, core_->front_end.origins());
}

}  // namespace tailwatch
