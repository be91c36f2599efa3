#include "routine/contexts.hpp"

#include <algorithm>
#include <memory>

namespace tailwatch {
namespace {

/// An hour's spread is at least this part of the channel's, or the drift of the baseline would be news.
constexpr float least_hour_spread = 0.02F;
/// Exact twins leave no residual. A difference of this part of their usual level is no fault.
constexpr float least_mode_spread = 0.003F;
/// Any spread is at least this part of one step of the sensor, or that step could be any number of them.
constexpr float least_steps = 0.1F;
/// Sources are chosen from this age on.
constexpr std::uint32_t choosing_age = 32;
/// A new driver explains this many times as much as the old one. Past this age it also explains this much
/// more, since a change forgets what was learnt.
constexpr float driver_ratio = 1.5F;
constexpr std::uint32_t settled_driver_age = 256;
constexpr float driver_gain = 0.1F;
/// A channel that depends this much on one that is forgotten learns its relation again.
constexpr float least_dependence = 0.05F;
/// A new switch is this many times as sharp.
constexpr float switch_ratio = 2;

float covariance_weight(const Circumstances& in) {
  return weight_in_mean(in.now + 2, in.pace.usual_memory());
}

/// A routine that is mature learns its modes and responses from one block in four, which saves much work.
bool is_turn(std::uint32_t age, const Circumstances& in) { return age <= in.pace.maturity() || age % 4 == 0; }

struct Best {
  std::size_t channel;
  float merit;
};

/// Among the channels other than `c`; `c` if none has any.
template <class Merit>
Best best_other(std::size_t c, std::size_t channels, Merit merit_of) {
  Best best{c, 0};
  for (std::size_t other = 0; other < channels; ++other) {
    if (const float merit = other == c ? 0 : merit_of(other); merit > best.merit) best = {other, merit};
  }
  return best;
}

}  // namespace

Contexts::Contexts(Arena& state, Arena& scratch, std::span<ChannelRoutine> routines, const float* baselines)
    : clock(*state.take<LocalClock::State>()),
      channel_(state.take<Channel>(routines.size())),
      precision_(state, scratch, routines.size()),
      routines_(routines),
      baselines_(baselines),
      levels_(scratch.take<float>(routines.size())),
      left_out_(scratch.take<float>(routines.size())) {}

void Contexts::advance(float seconds, const Circumstances& in) {
  const std::optional<std::size_t> before = clock.hour();
  const bool lost = clock.advance(seconds);
  if (!lost && clock.hour() == before) return;
  for (std::size_t c = 0; c < routines_.size(); ++c) {
    Calendar& calendar = channel_[c].calendar;
    if (before)
      calendar.end_hour(*before, in.pace.day / 24, least_hour_spread * routines_[c].features.deviation(),
                        routines_[c].teaches_calendar(in));
    if (lost) calendar = {};
  }
}

void Contexts::set_level(std::size_t c, float level, bool broken, const Circumstances& in) {
  const ChannelRoutine& routine = routines_[c];
  levels_[c] = routine.present() ? level : 0;
  if (routine.present()) {
    channel_[c].lags.take(routine.features.clipped(level));
  } else {
    channel_[c].lags.miss(broken);
  }
  precision_.set_level(c, levels_[c]);
  const bool wild = in.answered && routine.features.clipped(level) != level;
  left_out_[c] = routine.may_predict(in.pace) && !wild ? 0 : 1;
}

void Contexts::regress(const Circumstances& in) {
  precision_.update(left_out_, in.now, in.learning ? covariance_weight(in) : 0);
}

bool Contexts::can_use(const ModeTable& table, std::size_t c) const {
  // Of two twins that disagree, each is the other's source, and one of them has to show when that ends.
  const std::size_t source = table.source();
  return source < routines_.size() && routines_[source].present() &&
         (left_out_[source] == 0 || left_out_[c] != 0);
}

float Contexts::mode_of(const ModeTable& table) const {
  return table.mode_of(baselines_[table.source()] + levels_[table.source()]);
}

Block Contexts::compare(std::size_t c, float resolution, bool learning, const Circumstances& in) {
  Channel& channel = channel_[c];
  const SlowFeatures& features = routines_[c].features;
  const auto least = [&](float part) {
    return std::max(part * features.deviation(), least_steps * resolution);
  };
  const bool teaches = learning && is_turn(features.age(), in);
  Block block{.level = levels_[c]};
  if (const std::optional<std::size_t> hour = clock.hour()) {
    block.hour = channel.calendar.compare(*hour, block.level, least(least_hour_spread));
    block.last_hour = channel.calendar.last_hour();
    if (in.answered || routines_[c].is_in_alarm()) channel.calendar.note_answer();
    block.expected = channel.calendar.expects(*hour, block.level);
    const float clipped = features.clipped(block.level);
    channel.calendar.note(*hour, clipped);
    if (clipped != block.level) channel.calendar.note_clipping();
  }
  if (ModeTable& table = channel.by_switch; can_use(table, c)) {
    const float value = baselines_[c] + block.level;
    block.mode = table.compare(mode_of(table), value, least(least_mode_spread));
    if (teaches) table.learn(value, block.mode);
  }
  if (ModeTable& table = channel.by_driver; can_use(table, c) && channel_[table.source()].lags.settled()) {
    const Lags& lags = channel_[table.source()].lags;
    const float rest = precision_.residual(c) - channel.response.predict(lags);
    block.relation = table.compare(mode_of(table), rest, least(least_mode_spread));
    if (teaches) channel.response.learn(precision_.residual(c) - table.learn(rest, block.relation), lags);
  }
  return block;
}

void Contexts::follow_baseline(std::size_t c, float move, const Block& block, const Pace& pace) {
  channel_[c].calendar.follow(move, block.hour,
                              weight_in_mean(routines_[c].features.age(), pace.usual_memory()));
}

void Contexts::maintain(std::size_t c, const Circumstances& in) {
  const SlowFeatures& features = routines_[c].features;
  precision_.maintain(c, features.deviation(), covariance_weight(in));
  if (features.age() < choosing_age || left_out_[c] != 0) return;
  choose_driver(c);
  choose_switch(c);
}

void Contexts::choose_driver(std::size_t c) {
  const auto dependence = [&](std::size_t other) { return precision_.dependence(c, other); };
  auto [best, most] = best_other(c, routines_.size(), dependence);
  if (best == c) return;
  const float gain = routines_[c].features.age() < settled_driver_age ? 0 : driver_gain;
  if (driver(c) < routines_.size() && most < driver_ratio * dependence(driver(c)) + gain) best = driver(c);
  if (best != driver(c)) channel_[c].response = {};
  follow(channel_[c].by_driver, best, c, Series::relation);
}

void Contexts::choose_switch(std::size_t c) {
  ModeTable& table = channel_[c].by_switch;
  const Best best = best_other(c, routines_.size(), [&](std::size_t other) {
    return routines_[other].features.sharpness() * (other == table.source() ? switch_ratio : 1);
  });
  if (best.channel != c) follow(table, best.channel, c, Series::mode);
}

void Contexts::follow(ModeTable& table, std::size_t source, std::size_t c, Series series) {
  if (table.follow(source, baselines_[source], routines_[source].features.deviation()))
    routines_[c].features.forget(series);
}

void Contexts::skip() {
  for (std::size_t c = 0; c < routines_.size() && !clock.is_local(); ++c) channel_[c].calendar = {};
}

float Contexts::predicted_level(std::size_t c) const {
  const bool known = left_out_[c] != 0 && driver(c) < routines_.size() && left_out_[driver(c)] == 0;
  return known ? routines_[c].features.clipped(levels_[c] - precision_.residual(c)) : 0;
}

void Contexts::forget(std::size_t c) {
  for (std::size_t other = 0; other < routines_.size(); ++other) {
    if (driver(other) != c && !(precision_.dependence(c, other) > least_dependence)) continue;
    channel_[other].by_driver = {};
    routines_[other].features.forget(Series::relation);
  }
  // In place, since a temporary would take half of the stack.
  std::construct_at(&channel_[c]);
  precision_.forget(c);
}

void Contexts::move_origin(std::size_t c, float shift) {
  channel_[c].by_switch.move_origin(shift);
  for (std::size_t other = 0; other < routines_.size(); ++other) {
    for (ModeTable* table : {&channel_[other].by_driver, &channel_[other].by_switch}) {
      if (table->source() == c) table->move_source_origin(shift);
    }
  }
}

void Contexts::extend(const Contexts& narrower) {
  clock.state() = narrower.clock.state();
  std::copy_n(narrower.channel_, narrower.routines_.size(), channel_);
  precision_.extend(narrower.precision_);
}

}  // namespace tailwatch
