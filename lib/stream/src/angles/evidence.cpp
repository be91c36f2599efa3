#include "angles/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "features/flicker.hpp"

namespace tailwatch {
namespace {

/// Far past what has been seen, a rank is a guess. Evidence turns logarithmic after this many bits for each
/// independent value seen, and after `highest_knee` in any case.
constexpr float knee_per_value = 0.04F;
constexpr float highest_knee = 16;
/// A channel's features overlap, so all but the strongest count for this part.
constexpr float lesser_weight = 0.5F;
/// Among many channels a few are always a little unusual. A cause has at least this part of the first's
/// evidence.
constexpr float least_cause = 0.2F;

float tempered(float bits, float knee) {
  if (bits <= knee) return bits;
  // A float's own bits are a logarithm, and a finite one.
  const auto octaves = static_cast<std::int32_t>(magnitude_bits(bits) - magnitude_bits(knee));
  return knee + knee * static_cast<float>(octaves) * (0x1p-23F / log2_of_e);
}

}  // namespace

Evidence::Evidence(Memory& memory, const FeatureBank& features)
    : features_(features),
      by_channel_(memory.scratch.take<float>(2U * memory.shape.channels)),
      strongest_(by_channel_ + memory.shape.channels),
      channels_(memory.shape.channels) {}

std::size_t Evidence::farthest_channel() const {
  const std::span levels(features_.signals().levels, channels_);
  return static_cast<std::size_t>(
      std::ranges::max_element(levels, {}, [](float x) { return magnitude_bits(x); }) - levels.begin());
}

inline Evidence::Rank Evidence::rank(const Exceedance& exceedance) const {
  const Feature& feature = features_[exceedance.feature];
  const Margins::RankCurve& curve = feature.margins.curve(exceedance.tail);
  float value = exceedance.value;
  // A tail that ends where levels are still linear is light, and its sizes need no compression.
  if (value > linear_levels && feature.traits.compressed && curve.fit.threshold < linear_levels)
    value = expand(value);
  const float log_rank = curve.log_rank(value);
  const float bits = log_rank - feature.traits.floor_bits;
  if (!(bits > 0) || (disturbance_ && feature.fading(exceedance.channel))) return {};
  if (feature.traits.symptom != Symptom::stuck &&
      is_flicker(features_.signals(),
                 feature.traits.whole_sample ? farthest_channel() : exceedance.channel)) {
    return {};
  }
  const float knee = std::min(knee_per_value * curve.independent, highest_knee);
  return {log_rank, tempered(bits, knee) * feature.traits.weight};
}

Assessment Evidence::assess(std::span<const Exceedance> exceedances, bool disturbance) {
  exceedances_ = exceedances;
  disturbance_ = disturbance;
  simd::run([](auto unit, float* both,
               std::size_t count) { simd::for_lanes(unit, count, [both](auto at) { at.store(both, 0.F); }); },
            by_channel_, 2U * channels_);
  Assessment found;
  for (const Exceedance& exceedance : exceedances) {
    const auto [log_rank, evidence] = rank(exceedance);
    found.log_radius = simd::max(found.log_radius, log_rank);
    const Feature& feature = features_[exceedance.feature];
    if (feature.traits.whole_sample) {
      found.whole_sample += evidence;
      continue;
    }
    const std::size_t c = exceedance.channel;
    const float added = evidence - (1 - lesser_weight) * simd::min(evidence, strongest_[c]);
    strongest_[c] = simd::max(strongest_[c], evidence);
    found.strongest = simd::max(found.strongest, by_channel_[c] += added);
    found.total += added;
  }
  found.score = found.total + found.whole_sample;
  return found;
}

void Evidence::add(std::size_t channel, float bits, Assessment& assessment) {
  assessment.strongest = std::max(assessment.strongest, by_channel_[channel] += bits);
  assessment.log_radius = std::max(assessment.log_radius, bits);
}

const Feature& Evidence::leading_feature(std::size_t channel) const {
  const Feature* leading = &features_.level();
  float most = 0;
  for (const Exceedance& exceedance : exceedances_) {
    const Feature& feature = features_[exceedance.feature];
    if (feature.traits.whole_sample ? most > 0 : exceedance.channel != channel) continue;
    const float evidence = rank(exceedance).evidence;
    if (evidence > most * feature.traits.naming_ratio) leading = &feature;
    most = std::max(most, evidence);
  }
  return *leading;
}

float* Evidence::blame(const Assessment& assessment) {
  const Signals& signals = features_.signals();
  float* const left = strongest_;
  for (std::size_t c = 0; c < channels_; ++c) {
    // A published score, or a very low threshold, can alarm with no feature past its floor. The channels
    // farthest from their baselines then answer for the sample.
    left[c] = assessment.log_radius > 0 ? by_channel_[c] : std::abs(signals.levels[c]) * signals.watched[c];
  }
  for (const Feature* feature : features_.all()) {
    if (assessment.whole_sample > 0) feature->share_out(assessment.whole_sample, left);
  }
  return left;
}

std::size_t Evidence::leading_channel(const Assessment& assessment) {
  const float* const parts = blame(assessment);
  return static_cast<std::size_t>(std::max_element(parts, parts + channels_) - parts);
}

void Evidence::name_causes(const Assessment& assessment, Event& event) {
  const Signals& signals = features_.signals();
  float* const left = blame(assessment);
  float total = 0;
  for (std::size_t c = 0; c < channels_; ++c) total += left[c];

  float least = 0;
  for (event.cause_count = 0; event.cause_count < Event::max_causes; ++event.cause_count) {
    const auto c = static_cast<std::size_t>(std::max_element(left, left + channels_) - left);
    if (!(left[c] > least)) break;
    if (event.cause_count == 0) least = left[c] * least_cause;
    const Feature& feature = leading_feature(c);
    const auto [deviation, expected] = feature.explain(c);
    // A lone channel has no others to disagree with.
    const bool alone = channels_ == 1 && feature.traits.symptom == Symptom::relation;
    Cause& cause = event.cause_slots[event.cause_count] = signals.front_end.cause(
        c, alone ? Symptom::level : feature.traits.symptom, signals.baselines.value_at(c, expected));
    cause.direction = direction_of(deviation);
    cause.share = left[c] / total;
    left[c] = 0;
  }
}

}  // namespace tailwatch
