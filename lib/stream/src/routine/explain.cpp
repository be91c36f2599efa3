#include "routine/explain.hpp"

namespace tailwatch {

Cause explain(const SlowNews& news, const FrontEnd& front_end) {
  const auto& [c, feature, features, block, baseline, block_length] = news;
  const auto measured = [&](Symptom symptom, float observed, float expected) {
    return Cause{static_cast<std::uint16_t>(news.channel), symptom, 0, 1, 0, observed, expected};
  };
  const auto valued = [&](Symptom symptom, float level, float expected) {
    Cause cause = front_end.cause(news.channel, symptom, news.baseline + expected);
    // A block of one sample is told as it was read.
    if (news.block_length != 1 || level != news.block.level) cause.observed_offset = news.baseline + level;
    cause.direction = direction_of(level - expected);
    return cause;
  };

  // A machine that has stopped cycling also stops changing, which may show first.
  const bool stopped = (feature.low || feature.series == Series::still) && features.jumps();
  for (const Series spell : {Series::idle, Series::running}) {
    const std::size_t place = first_of(spell);
    if (feature.series != spell && !(stopped && features.is_unusual(place, features.size(place)))) continue;
    const auto samples = static_cast<float>(block_length);
    return measured(spell == Series::idle ? Symptom::idle : Symptom::running, features.spell(spell) * samples,
                    features.usual_spell(spell) * samples);
  }
  if (feature.low) return measured(Symptom::quiet, features.average(feature), features.usual_activity());
  if (feature.series == Series::level)
    return valued(feature.scale == 0 ? Symptom::level : Symptom::shift, features.average(feature), 0);
  if (is_driven(feature.series))
    return valued(Symptom::relation, block.level, block.level - block.residual(feature.series).offset);
  if (feature.series == Series::last_hour)
    return valued(Symptom::last_hour, block.last_hour.mode, block.last_hour.mode - block.last_hour.offset);
  if (follows_calendar(feature.series))
    return valued(Symptom::hour, block.level, block.level - block.hour.offset);

  const float before = front_end.window.row(1)[c];
  if (feature.series == Series::activity && feature.scale == 0 && !is_missing(before))
    return front_end.cause(c, Symptom::step, before);
  Cause cause =
      front_end.cause(c, feature.series == Series::still ? Symptom::stuck : Symptom::noise, baseline);
  cause.direction = 0;
  return cause;
}

}  // namespace tailwatch
