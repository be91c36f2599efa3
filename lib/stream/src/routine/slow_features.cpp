#include "routine/slow_features.hpp"

#include <algorithm>
#include <cmath>

#include "support/saturating.hpp"

namespace tailwatch {
namespace {

/// The mean levels above and below the baseline are those of about this many blocks.
constexpr std::uint32_t side_memory = 1024;
/// So that a spell of a block or two is nothing special.
constexpr float spell_start = 2;
/// A channel is astray while it is this many spreads from its calendar, as one that starts a little late is
/// for this many blocks.
constexpr float astray_spreads = 3.5F;
constexpr float usual_astray = 8;

/// In the mean log of activity, a rest counts as this part of the usual. The average of which it is taken has
/// settled after this many blocks.
constexpr float least_activity = 0.01F;
constexpr std::uint32_t settling_blocks = 32;

/// A series is judged once it has had this many blocks.
constexpr std::uint32_t fewest_blocks = 256;
/// A channel cycles if this many of its long spells would fit in its life. The spells of one that only
/// wanders have no typical length.
constexpr float fewest_cycles = 256;
/// One that has spent more than this part of its life in one spell may well do so again.
constexpr float longest_spell_part = 0.125F;

// An index is doubled by each of these doubts. A feature has had only this many values;
constexpr float few_values = 100;
/// it has had only this many days, in which not even a daily event has shown its three peaks;
constexpr float few_days = 3.5F;
/// the channel has stayed on one side for this part of its life, and so has shown little of itself;
constexpr float persistent_part = 0.5F;
/// or its peaks are this many nats further apart than those of a light tail.
constexpr float heavy_spacing = 0.5F;
constexpr float light_spacing = 0.25F;

/// No residual is taken to be quieter than white noise, whose peaks are about this.
float least_peak(SlowFeature feature) {
  if (feature.series == Series::misfit) return 1;
  if (feature.series == Series::astray) return usual_astray;
  if (feature.series == Series::last_hour) return 3;
  return is_residual(feature.series) ? 3.F / static_cast<float>(1U << feature.scale) : 0;
}

}  // namespace

float SlowFeatures::Averages::median(float x) {
  const float middle = std::clamp(x, std::min(earlier[0], earlier[1]), std::max(earlier[0], earlier[1]));
  earlier = {x, earlier[0]};
  return middle;
}

std::size_t SlowFeatures::Averages::take(float x, float robust, std::uint32_t turn) {
  seen = saturating_add(seen, 1);
  by_scale[0] = x;
  by_scale[1] += (robust - by_scale[1]) * 0.25F;
  std::size_t scale = 2;
  for (; scale < by_scale.size() && turn % 4 == 0; ++scale, turn /= 4)
    by_scale[scale] += (by_scale[scale - 1] - by_scale[scale]) * 0.25F;
  return scale;
}

void SlowFeatures::count_spell(Series series, bool goes_on) {
  Run& run = spells_[spell_place(series)];
  // Long spells count for more, since it is their length that a user would name.
  if (!goes_on && run.length > 0)
    run.mean += (run.length - run.mean) * run.length / (run.length + 8 * run.mean);
  run.length = goes_on ? run.length + 1 : 0;
}

SlowFeatures::Fresh SlowFeatures::take(const Block& block, std::uint32_t turn, bool mature) {
  std::array<std::uint8_t, series_count> scales{0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1};
  // One glitch does not reach the averages, which take a median of three.
  const auto take_one = [&](Series series, float x) {
    Averages& averages = averages_[static_cast<std::size_t>(series)];
    // A switch's changes all come alone, so they are only limited.
    const float jump = third_of(Series::activity);
    const float robust = series != Series::activity ? averages.median(x)
                         : jump > 0                 ? std::min(x, activity_ + jump)
                                                    : x;
    scales[static_cast<std::size_t>(series)] = static_cast<std::uint8_t>(averages.take(x, robust, turn));
  };
  take_one(Series::level, block.level);
  if (block.hour.spread > 0) {
    take_one(Series::hour, block.hour.offset / block.hour.spread);
    take_one(Series::misfit, std::abs(block.hour.offset) / block.hour.spread);
  }
  if (block.last_hour.spread > 0)
    take_one(Series::last_hour, block.last_hour.offset / block.last_hour.spread);
  if (block.mode.spread > 0) take_one(Series::mode, block.mode.offset / block.mode.spread);
  if (block.relation.spread > 0) take_one(Series::relation, block.relation.offset / block.relation.spread);
  if (block.activity >= 0) take_one(Series::activity, block.activity);
  // An hour that expects about the baseline says nothing of what comes at random, such as rain.
  const bool foretold =
      block.hour.spread > 0 && std::abs(block.level - block.hour.offset) > 2 * block.hour.spread;
  count_spell(Series::astray, mature && foretold && average({Series::misfit, 1, 0}) > astray_spreads);
  count_spell(Series::running, 2 * block.level > low_.mean);
  count_spell(Series::idle, 2 * block.level < high_.mean);
  if (block.activity >= 0) count_spell(Series::still, block.activity == 0);

  Fresh fresh = 0;
  for (std::size_t place = 0; place < slow_features.size(); ++place) {
    const SlowFeature feature = slow_features[place];
    if (feature.scale < scales[static_cast<std::size_t>(feature.series)]) fresh |= 1U << place;
  }
  return fresh;
}

float SlowFeatures::clipped(float level) const {
  const float usual = third_of(Series::level);
  return usual > 0 ? limited(level, 2 * usual) : level;
}

float SlowFeatures::learn(const Block& block, std::uint32_t memory) {
  age_ = saturating_add(age_, 1);
  const float weight = weight_in_mean(age_, memory);
  const float level = clipped(block.level);
  variance_ += (level * level - variance_) * weight;
  Side& side = level > 0 ? high_ : low_;
  side.count = saturating_add(side.count, 1);
  side.mean += (level - side.mean) * weight_in_mean(side.count / 2 + 1, side_memory);
  const float jump = third_of(Series::activity);
  if (block.activity >= 0) {
    activity_ +=
        (jump > 0 ? std::min(block.activity - activity_, 2 * jump) : block.activity - activity_) * weight;
    const float recent = average({Series::activity, 2, 0}) + least_activity * activity_;
    log_activity_ = recent > 0 && age_ > settling_blocks
                        ? log_activity_ + (fast_ln(recent) - log_activity_) * weight
                        : fast_ln(activity_ + 1e-30F);
  }
  return level * weight;
}

void SlowFeatures::calm(bool calendar_too) {
  for (std::size_t i = 0; i < averages_.size(); ++i) {
    if (calendar_too || !follows_calendar(static_cast<Series>(i)))
      averages_[i] = {.by_scale = {}, .earlier = {}, .seen = averages_[i].seen};
  }
  averages_[static_cast<std::size_t>(Series::activity)].by_scale.fill(activity_);
}

void SlowFeatures::note_echoes() {
  for (std::size_t place = 1; place < slow_features.size(); ++place) {
    const SlowFeature feature = slow_features[place];
    if (feature.scale >= 2 && slow_features[place - 1].series == feature.series && !feature.low)
      peaks[place].extend(0.5F * peaks[place - 1].current());
  }
}

void SlowFeatures::forget(Series series) {
  averages_[static_cast<std::size_t>(series)] = {};
  for (std::size_t place = 0; place < slow_features.size(); ++place) {
    if (slow_features[place].series == series) peaks[place] = {};
  }
}

std::uint32_t SlowFeatures::seen(Series series) const {
  return averages_[is_spell(series) ? 0 : static_cast<std::size_t>(series)].seen;
}

float SlowFeatures::sharpness() const {
  constexpr float shortest_stay = 8;
  constexpr float least_sharpness = 8;
  const float sharpness = (high_.mean - low_.mean) / activity_;
  const bool stays = std::min(usual_spell(Series::running), usual_spell(Series::idle)) > shortest_stay;
  return stays && third_of(Series::activity) > high_.mean - low_.mean && sharpness > least_sharpness
             ? sharpness
             : 0;
}

float SlowFeatures::mean_distance() const {
  const float total =
      high_.mean * static_cast<float>(high_.count) - low_.mean * static_cast<float>(low_.count);
  return std::max(total * weight_in_mean(age_, UINT32_MAX), activity_);
}

float SlowFeatures::size(std::size_t place) const {
  const SlowFeature feature = slow_features[place];
  if (is_spell(feature.series)) return spell(feature.series) > 0 ? spell(feature.series) + spell_start : 0;
  const float x = average(feature);
  if (feature.series != Series::activity) return std::abs(x);
  if (!feature.low) return x - activity_;
  // The average of a channel that has stopped falls without end.
  return x < activity_ && seen(Series::activity) > 4 * feature.interval()
             ? std::max(log_activity_ - fast_ln(std::max(x, 0.F) + 1e-6F * activity_), 0.F)
             : 0;
}

float SlowFeatures::usual_peak(std::size_t place) const {
  return has_peak(place) ? std::max(peaks[place].third(), least_peak(slow_features[place])) : 0;
}

bool SlowFeatures::can_judge(std::size_t place, const Pace& pace) const {
  const SlowFeature feature = slow_features[place];
  if (seen(feature.series) <= fewest_blocks) return false;
  if (feature.series == Series::astray) return true;
  // One wild sample moves the mean of a longer block, and is not this stage's to judge.
  if (!is_spell(feature.series)) return feature.scale != 0 || pace.single_samples;
  const auto life = static_cast<float>(age_);
  const float longest = std::max(peaks[place][0], peaks[first_of(Series::still)][0]);
  return longest <= longest_spell_part * (life - spell(feature.series)) &&
         (feature.series == Series::still || peaks[place].third() * fewest_cycles <= life);
}

float SlowFeatures::caution(std::size_t place, const Pace& pace) const {
  const SlowFeature feature = slow_features[place];
  const float life = static_cast<float>(age_) + 1;
  const float youth = few_days * static_cast<float>(pace.day) / life;
  float caution =
      1 + few_values * static_cast<float>(feature.interval()) / static_cast<float>(seen(feature.series)) +
      std::min(youth * youth * youth * youth, 2.F);
  if (follows_level(feature.series))
    caution += std::max(third_of(Series::running), third_of(Series::idle)) / (persistent_part * life);
  if (const Peaks& own = peaks[place]; own[3] > 0)
    caution += std::max(fast_ln(own[1] / own[3]) - light_spacing, 0.F) * (1 / heavy_spacing);
  return caution;
}

float SlowFeatures::evidence(std::size_t place, float size, const Pace& pace) const {
  if (!can_judge(place, pace)) return -1;
  const SlowFeature feature = slow_features[place];
  const float anchor = std::max(peaks[place].anchor(), least_peak(feature));
  return fast_ln(size / anchor) * 200 / (static_cast<float>(feature.index) * caution(place, pace));
}

float SlowFeatures::log_interval(Series series, const Pace& pace) const {
  return fast_ln(static_cast<float>(std::min(seen(series), pace.peak_memory)) * (1 / 2.5F));
}

}  // namespace tailwatch
