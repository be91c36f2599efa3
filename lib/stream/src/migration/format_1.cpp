#include "migration/format_1.hpp"

#include <algorithm>
#include <array>

#include "monitor/core.hpp"

namespace tailwatch::format_1 {
namespace {

/// Offsets of the words that came first, and belonged to no one channel.
enum Head : std::size_t {
  newest_slot_at = 0,
  ready_at = 1,
  has_former_at = 2,
  young_at = 5,
  rows_at = 8,
  episode_at = 16,
  age_at = 56,
  baseline_age_at = 60,
  pending_at = 92,
  event_at = 104,
  head_size = 224,
};

struct OldEpisode {
  std::uint32_t number, length, disturbed, quiet;
  float severe_alarm_rate, change_rate;
  std::uint8_t severe, accepted, acknowledged, refractory_period;
};

/// The words of each channel, which lay interleaved in groups of four channels.
enum Field : std::size_t {
  value = 1,
  baseline,
  former,
  reference,
  drift_limit,
  scale,
  inverse_scale,
  resolution,
  count = 10,
};

/// The features that a channel's tails belonged to, in order. Smaller sets had the first few.
constexpr std::array tail_features{FeatureId::level, FeatureId::level, FeatureId::relation, FeatureId::step,
                                   FeatureId::shift, FeatureId::noise, FeatureId::stuck};
constexpr std::size_t line_size = 20;

/// A channel whose level is this persistent is taken to wander.
constexpr float slow_persistence = 64;
/// The usual rest of a channel that seldom repeats a value, and of any other until it is learnt.
constexpr std::uint16_t lively_rest = 8;
constexpr std::uint16_t unknown_rest = 1024;

struct Layout {
  explicit Layout(const Shape& shape)
      : lanes((shape.channels + 3U) / 4 * 4),
        related(has(shape.features, FeatureId::relation)),
        fields_per_channel(related ? 31 : 17),
        tails_per_channel(shape.is_series() ? 7
                          : related         ? 3
                                            : 2),
        tails(tails_per_channel * shape.channels + (shape.is_unordered() ? 1 : 0)),
        sketch_size(TailView::bytes(shape.knots)),
        calibration_knots(related ? 32 : 20),
        fields((head_size + 13 * lanes + 15) / 16 * 16),
        relations(fields + 4 * fields_per_channel * lanes),
        window(relations + (related ? 4 * lanes * lanes : 0)),
        sketches(padded(window + (shape.history + 1U) * (4 * lanes + 1))),
        calibration(sketch(tails) - line_size),
        reservoir(calibration + TailView::bytes(calibration_knots)),
        pending(reservoir + shape.reservoir * (8 + lanes)),
        size((pending + 8 * (8 + tails) + 7) / 8 * 8) {}

  [[nodiscard]] std::size_t field(std::size_t c, std::size_t which) const {
    return fields + 4 * (c / 4 * 4 * fields_per_channel + 4 * which + c % 4);
  }
  [[nodiscard]] std::size_t weight(std::size_t from, std::size_t to) const {
    return relations + 4 * (to / 4 * 4 * lanes + 4 * from + to % 4);
  }
  [[nodiscard]] std::size_t sketch(std::size_t i) const {
    return sketches + line_size + i * (line_size + sketch_size);
  }

  std::size_t lanes;
  bool related;
  std::size_t fields_per_channel, tails_per_channel, tails, sketch_size, calibration_knots;
  std::size_t fields, relations, window, sketches, calibration, reservoir, pending, size;
};

class Migration {
 public:
  Migration(StateSource& image, Core& core, bool has_model)
      : image_(image), layout_(image.shape), core_(core), has_model_(has_model) {}

  Status run(Kind kind, const Shape& shape) {
    if (image_.size != layout_.size) return Status::invalid;
    for (std::size_t c = 0; c < shape.channels; ++c) read_channel(c, kind);
    const bool sound = read_margins() && read_calibration(shape);
    if (sound) read_progress(kind);
    for (std::size_t c = 0; sound && c < shape.channels; ++c) read_references(c);
    if (sound && kind == Kind::state) {
      read_window(shape);
      read_episode();
      read_pending();
    }
    return failed_ ? Status::storage_failed : sound ? Status::ok : Status::invalid;
  }

 private:
  void read(std::size_t offset, void* to, std::size_t size) {
    failed_ = failed_ || !image_.read(offset, {static_cast<std::byte*>(to), size});
  }
  template <class T>
  T at(std::size_t offset) {
    T word{};
    read(offset, &word, sizeof word);
    return word;
  }
  float real(std::size_t c, std::size_t which) { return at<float>(layout_.field(c, which)); }

  /// Which feature an old sketch belonged to, and which of its tails it was.
  [[nodiscard]] std::pair<FeatureId, std::size_t> place_of(std::size_t sketch) const {
    const std::size_t c = sketch / layout_.tails_per_channel;
    const std::size_t kind = sketch % layout_.tails_per_channel;
    if (c == image_.shape.channels) return {FeatureId::mode_distance, 0};
    return {tail_features[kind], kind == 1 ? image_.shape.channels + c : c};
  }

  void read_channel(std::size_t c, Kind kind) {
    core_.front_end.origins()[c] = at<float>(head_size + 4 * c);
    core_.front_end.stand_in(c) = limited(real(c, value), largest_value);
    Baselines& baselines = core_.expectation.baselines;
    baselines.baseline(c) = real(c, baseline);
    // A model counted no values for each channel.
    const auto counted = at<std::uint32_t>(layout_.field(c, count));
    const bool fitted = real(c, scale) > 0 && (kind == Kind::model || counted == 0);
    baselines[c] = {.scale = 0,
                    .resolution = real(c, resolution),
                    .reference = real(c, reference),
                    .drift_limit = real(c, drift_limit),
                    .count = fitted ? at<std::uint32_t>(age_at) : counted,
                    .youth = 0,
                    .unplaced = real(c, scale) > 0 && real(c, inverse_scale) == 0};
    baselines.set_scale(c, real(c, scale));
    if (real(c, scale) > 0)
      core_.warm_up.take_as_learnt(c, has_model_ ? WarmUp::mature_count : at<std::uint32_t>(age_at));
    for (std::size_t from = 0;
         layout_.related && core_.expectation.relations.kept() && from < image_.shape.channels; ++from)
      core_.expectation.relations.weight(from, c) = at<float>(layout_.weight(from, c));
  }

  bool read_margins() {
    for (std::size_t i = 0; i < layout_.tails; ++i) {
      const auto [id, tail] = place_of(i);
      Feature* const feature = core_.features.find(id);
      if (feature == nullptr) continue;
      read(layout_.sketch(i), feature->margins.at(tail).memory(), layout_.sketch_size);
      if (!feature->margins.at(tail).valid()) return false;
    }
    // Twice, since a tail's fit rests on the gates of its channel's other tails. The short averages start
    // again.
    core_.margin_learner.refresh_all();
    core_.margin_learner.refresh_all();
    core_.restart();
    return true;
  }

  bool read_calibration(const Shape& shape) {
    if (calibration_knots(shape) == layout_.calibration_knots)
      read(layout_.calibration, core_.calibration.scores.memory(),
           TailView::bytes(layout_.calibration_knots));
    core_.calibration.prepare_start();
    for (std::size_t i = 0; i < shape.reservoir; ++i) {
      const std::size_t entry = layout_.reservoir + i * (8 + layout_.lanes);
      core_.reservoir.entries()[i] = at<Reservoir::Entry>(entry);
      read(entry + 8, core_.reservoir.angle(i).data(), shape.channels);
    }
    core_.reservoir.find_least();
    return core_.calibration.scores.valid();
  }

  void read_progress(Kind kind) {
    Schedule::State& schedule = core_.schedule.state();
    schedule.age = std::min(at<std::uint32_t>(age_at), Schedule::oldest);
    schedule.ready = at<std::uint8_t>(ready_at);
    schedule.young = at<std::uint8_t>(young_at);
    const std::uint64_t rows = kind == Kind::model ? 0 : core_.rows() = at<std::uint64_t>(rows_at);
    const bool settling = image_.shape.is_series() && rows < Baselines::settled_age;
    core_.expectation.baselines.state() = {
        .age = std::min(at<std::uint32_t>(baseline_age_at), Schedule::oldest),
        .settling = settling ? Baselines::settled_age - static_cast<std::uint32_t>(rows) : 0};
    if (has_model_) core_.standing.wear.state() = {.learnt = schedule.age, .fixed = 1, .trusted = 1};
    core_.schedule.plan(core_.expectation.baselines.state().age);
  }

  /// Format 1 knew a channel's healthy range only as a drift limit, and its rests only by their margins.
  void read_references(std::size_t c) {
    const Signals& signals = core_.features.signals();
    const Baselines::Channel& channel = signals.baselines[c];
    if (!(channel.scale > 0)) return;
    if (has_model_ && !(core_.standing.wear[c].unit > 0)) {
      const bool slow = level_persistence(signals, c) > slow_persistence;
      core_.standing.wear[c] = {.reference = channel.reference,
                                .unit = channel.scale,
                                .record = compress(channel.drift_limit / channel.scale),
                                .anchoring = slow ? Anchoring::wandering : Anchoring::learnt};
    }
    const Feature* const stuck = core_.features.find(FeatureId::stuck);
    const bool lively = stuck != nullptr && stuck->margins.gates()[c] < lively_rest;
    core_.standing.sensors.set_usual_rest(c, lively ? lively_rest : unknown_rest);

    // Going back from a new normal raised nothing.
    const float before = real(c, former);
    if (at<std::uint8_t>(has_former_at) != 0 &&
        std::abs(before - signals.baselines.baseline(c)) > 2 * core_.standing.healthy_spread(c)) {
      core_.standing.references[c] = {
          .former = before, .former_scale = channel.scale, .reason = Standing::Reason::accepted};
    }
  }

  void read_window(const Shape& shape) {
    const std::size_t slots = shape.history + 1U;
    for (std::size_t age = 0; age < shape.history; ++age) {
      const std::size_t slot = (at<std::uint8_t>(newest_slot_at) + slots - age) % slots;
      read(layout_.window + 4 * slot * layout_.lanes, core_.front_end.window.row(age).data(),
           4U * shape.channels);
    }
  }

  void read_episode() {
    const auto old = at<OldEpisode>(episode_at);
    Episodes::State& state = core_.alarm.episodes.state();
    // An event is laid out as it was.
    static_assert(sizeof(Event) == 112);
    read(event_at, &state.event, sizeof(Event));
    state.number = old.number;
    state.opened = static_cast<std::uint32_t>(core_.rows()) - old.length + 1;
    state.open = old.length != 0 ? 1 : 0;
    state.acknowledged = old.acknowledged;
    core_.alarm.disturbance.state() = {
        .length = old.disturbed,
        .severe_rate = old.severe_alarm_rate,
        .refractory_period = old.refractory_period,
        .severe = old.severe,
        .handling = state.open != 0 ? Disturbance::Handling::announced : Disturbance::Handling::pending};
    // A change that was on its way to being the new normal stands.
    for (std::size_t c = 0; c < image_.shape.channels && state.open != 0; ++c) {
      if (core_.standing.references.held(c) && old.accepted != 0)
        core_.standing.references[c].reason = Standing::Reason::fault;
    }
  }

  void read_pending() {
    const std::size_t capacity = 8 + layout_.tails;
    const std::size_t first = at<std::uint16_t>(pending_at);
    for (std::size_t i = 0; i < std::min<std::size_t>(at<std::uint16_t>(pending_at + 2), capacity); ++i) {
      const auto old = at<Delayed>(layout_.pending + 8 * ((first + i) % capacity));
      if (old.key >= layout_.tails) {
        core_.calibration.delay(old.value, old.row);
      } else {
        const auto [id, tail] = place_of(old.key);
        core_.margin_learner.delay(id, tail, old.row, old.value);
      }
    }
  }

  StateSource& image_;
  Layout layout_;
  Core& core_;
  bool has_model_;
  bool failed_ = false;
};

}  // namespace

FeatureSet features(std::uint8_t number) {
  constexpr std::array<std::size_t, 3> tails{2, 3, tail_features.size()};
  FeatureSet set{};
  for (std::size_t i = 0; number < tails.size() && i < tails[number]; ++i) set = with(set, tail_features[i]);
  return number == 1 ? with(set, FeatureId::mode_distance) : set;
}

bool valid(Table image, const Shape& shape) {
  const Layout layout(shape);
  if (image.size() != layout.size) return false;
  for (std::size_t i = 0; i < layout.tails; ++i) {
    if (!TailView(&image[layout.sketch(i)], shape.knots).valid()) return false;
  }
  return TailView(&image[layout.calibration], layout.calibration_knots).valid();
}

Status migrate(StateSource& image, Kind kind, Core& core, const Model& model) {
  return Migration(image, core, kind == Kind::model || model.id != 0).run(kind, model.shape);
}

}  // namespace tailwatch::format_1
