#include "routine/channel_routine.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace tailwatch {
namespace {

/// A size is as it has been before up to this many times its third peak,
constexpr float recurring_ratio = 1.25F;
/// and a departure stands down to this many, or half way from there to its size at the page.
constexpr float standing_ratio = 1.5F;
/// A channel's other series add this part of their evidence to its strongest's, up to twice as much as that.
constexpr float lesser_series = 0.3F;
/// During a fault, a quick feature is news again if it doubles at a stroke, once this many blocks have
/// passed.
constexpr std::uint16_t onset_blocks = 24;
/// With no model, the calendar learns a fault that is shorter than this: it may come every day.
constexpr std::uint16_t brief_blocks = 32;
/// An accepted change is over when the channel has been ordinary for this many blocks.
constexpr std::uint16_t learnt_blocks = 64;
/// A fault that has lasted for more than one part in this many of a life has spoilt what was learnt.
constexpr std::uint32_t tainted_one_in = 4;
/// Modes this near are alike, and a residual under this many spreads is nothing special.
constexpr float same_mode = 1.5F;
constexpr float usual_spreads = 3;

/// A fault is one excursion however long it lasts.
Separation separation_of(SlowFeature feature, bool at_fault) {
  if (is_spell(feature.series)) return {1, 0};
  const std::uint32_t interval = feature.interval();
  return {static_cast<std::uint16_t>(std::max<std::uint32_t>(32 / interval, 4)),
          static_cast<std::uint16_t>(at_fault ? 0 : std::max<std::uint32_t>(512 / interval, 32))};
}

bool is_excused(SlowFeature feature, const Block& block) {
  // A level that the calendar expects, such as a weekend's rest, is no news however long it lasts.
  if (block.expected && (feature.series == Series::level || is_spell(feature.series) || feature.low))
    return true;
  return block.may_wander && (feature.scale >= 2 || is_spell(feature.series)) &&
         follows_level(feature.series);
}

}  // namespace

bool ChannelRoutine::is_frozen(const Pace& pace) const {
  return departure_.freezes() || (at_fault_ != 0 && is_mature(pace));
}

bool ChannelRoutine::teaches_calendar(const Circumstances& in) const {
  const std::uint32_t length = stands() ? departure_.length() : at_fault_;
  return learns(in) || (in.learning && !in.fitted && length < brief_blocks);
}

bool ChannelRoutine::is_outdated_by(Status status) const {
  if (status == status_) return false;
  // A new normal has begun or ended, or much of a fault was taken for one, as the start of wear always is.
  return status == Status::accepted || status_ == Status::accepted ||
         (status == Status::healthy &&
          (status_ == Status::worn || tainted_ > features.age() / tainted_one_in));
}

void ChannelRoutine::begin(bool present, Status status, const Circumstances& in) {
  present_ = present ? 1 : 0;
  if (std::exchange(status_, status) != status) ordinary_ = 0;
  const bool at_fault = status >= Status::at_fault;
  if (at_fault_ != 0 && !at_fault && !stands()) end_fault(in);
  if (!at_fault) tainted_ = 0;
  at_fault_ = static_cast<std::uint16_t>(at_fault ? std::min(at_fault_ + 1, UINT16_MAX) : 0);
}

void ChannelRoutine::arrive(float level) {
  // A machine that starts at full load is at the edge of its range, and in no other season.
  if (departure_.none() && features.is_unusual(first_of(Series::level), std::abs(level) / recurring_ratio))
    departure_.arrive();
}

float ChannelRoutine::learn(const Block& block, const Pace& pace) {
  if (at_fault_ != 0 && tainted_ != UINT16_MAX) ++tainted_;
  const float move = features.learn(block, pace.usual_memory());
  return departure_.arriving() ? block.level * weight_in_mean(departure_.length(), pace.usual_memory())
                               : move;
}

void ChannelRoutine::hide(Block& block, const Pace& pace) {
  const Series series = departure_.found_by().series;
  if (!stands() || !is_residual(series)) return;
  Residual& residual = block.*Block::member(series);
  // An hour or a mode in which a departure would not show cannot end it.
  const bool unseen =
      series != Series::last_hour &&
      (series == Series::hour
           ? departure_.context() < residual.spread * features.usual_peak(departure_.feature())
           : std::abs(residual.mode - departure_.context()) > same_mode &&
                 std::abs(residual.offset) <= usual_spreads * residual.spread);
  if (unseen && departure_.is_hidden(pace.round())) {
    residual = {};
  } else if (!(residual.spread > 0)) {
    departure_.note(0, 0);
  }
}

bool ChannelRoutine::is_news(std::size_t place, float size, const Circumstances& in) const {
  if (in.answered || (in.recurring && !follows_calendar(slow_features[place].series))) return false;
  if (departure_.none() && at_fault_ == 0) return true;
  const bool settled =
      (departure_.none() || (departure_.length() > onset_blocks && !departure_.arriving())) &&
      (at_fault_ == 0 || at_fault_ > onset_blocks);
  // The same fault is further from the calendar in some hours than in others.
  const SlowFeature feature = slow_features[place];
  return settled && feature.scale < 2 && !follows_calendar(feature.series) &&
         size > 2 * features.peaks[place].current();
}

ChannelRoutine::Lead ChannelRoutine::judge(Block& block, std::uint32_t turn, const Circumstances& in) {
  hide(block, in.pace);
  if (ordinary_ != UINT16_MAX) ++ordinary_;
  Lead lead;
  std::array<float, series_count> by_series{};
  for (SlowFeatures::Fresh fresh = features.take(block, turn, is_mature(in.pace)); fresh != 0;
       fresh &= fresh - 1) {
    const auto place = static_cast<std::size_t>(std::countr_zero(fresh));
    const SlowFeature feature = slow_features[place];
    const float size = features.size(place);
    if (stands() && place == departure_.feature()) {
      const float mode = is_driven(feature.series) ? block.residual(feature.series).mode : 0;
      departure_.note(size, mode);
    }
    if (features.is_unusual(place, size)) {
      if (feature.scale >= 2 && size > recurring_ratio * features.usual_peak(place)) ordinary_ = 0;
      const float evidence = is_excused(feature, block) ? -1 : features.evidence(place, size, in.pace);
      if (evidence >= 0) {
        const float score = evidence + features.log_interval(feature.series, in.pace);
        departure_.note_score(feature.series, score - in.threshold);
        if (is_news(place, size, in)) {
          float& strongest = by_series[static_cast<std::size_t>(feature.series)];
          strongest = std::max(strongest, evidence);
          if (score > lead.score) lead = {score, static_cast<std::uint8_t>(place)};
        }
      }
    }
    learn_peak(place, size, in);
  }
  if (lead.score >= 0) {
    const float own = by_series[static_cast<std::size_t>(slow_features[lead.feature].series)];
    lead.score +=
        lesser_series * std::min(std::accumulate(by_series.begin(), by_series.end(), -own), 2 * own);
  }

  // A brief fault would otherwise show in the next blocks' averages, after it was paged.
  const bool involved =
      !in.pace.single_samples || features.is_unusual(first_of(Series::level), std::abs(block.level));
  if (in.answered && involved && at_fault_ == 0 && departure_.none()) end_fault(in);
  if (in.recurring && !stands()) features.calm(false);
  if (departure_.advance(in.pace.round(), ordinary_ > learnt_blocks)) end_fault(in);
  if (learns(in)) expire_peaks(in);
  return lead;
}

void ChannelRoutine::learn_peak(std::size_t place, float size, const Circumstances& in) {
  Peaks& peaks = features.peaks[place];
  if (peaks.ignores(size)) return;
  const bool at_fault = stands() || at_fault_ != 0 || in.answered;
  if (learns(in) && !(at_fault && keeps_peaks(in))) {
    peaks.take(size, in.now, separation_of(slow_features[place], at_fault));
  } else if (at_fault) {
    peaks.extend(size);
  }
}

void ChannelRoutine::expire_peaks(const Circumstances& in) {
  const std::size_t place = in.now % slow_features.size();
  const std::uint32_t memory = in.pace.peak_memory;
  const bool expected = is_residual(slow_features[place].series);
  features.peaks[place].expire(in.now, expected ? std::min(memory, without_youth(features.age())) : memory,
                               Refill::least);
  if (place < pages_.size()) pages_[place].expire(in.now, memory, Refill::nothing);
}

void ChannelRoutine::end_fault(const Circumstances& in) {
  features.calm();
  features.note_echoes();
  // Otherwise its peaks are learnt after a calm, so that a fault that comes in parts teaches only once.
  if (!keeps_peaks(in) && in.learning) return;
  for (Peaks& peaks : features.peaks) peaks.drop();
}

void ChannelRoutine::depart(const Lead& lead, const Block& block, const Pace& pace) {
  if (stands()) return;
  const Series series = slow_features[lead.feature].series;
  const float context =
      is_driven(series) ? block.residual(series).mode : features.size(lead.feature) * block.hour.spread;
  const float usual = features.usual_peak(lead.feature);
  const float limit = std::min(standing_ratio * usual, (usual + features.size(lead.feature)) / 2);
  departure_.begin(lead.feature, limit, context, is_mature(pace));
}

bool ChannelRoutine::recurs(float distance) {
  Peaks& pages = pages_[distance < 0 ? 1 : 0];
  pages.extend(std::abs(distance));
  return std::abs(distance) < recurring_ratio * pages.third();
}

void ChannelRoutine::end_excursion(std::uint32_t now) {
  for (Peaks& pages : pages_) {
    if (!pages.ignores(0)) pages.take(0, now, {2, 0});
  }
}

void ChannelRoutine::acknowledge() {
  if (!stands() && at_fault_ == 0) return;
  departure_.accept();
  ordinary_ = 0;
}

void ChannelRoutine::prepare_start(std::uint32_t now) {
  departure_ = {};
  features.calm();
  features.break_spells();
  for (std::size_t place = 0; place < slow_features.size(); ++place) {
    Peaks& peaks = features.peaks[place];
    peaks.commit(now);
    peaks.trust();
    // One long rest shows that a machine may rest so long.
    if (is_spell(slow_features[place].series)) peaks.trust();
  }
}

}  // namespace tailwatch
