#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tailwatch/assessment.hpp"
#include "tailwatch/event.hpp"
#include "tailwatch/form.hpp"
#include "tailwatch/model.hpp"
#include "tailwatch/sections.hpp"
#include "tailwatch/settings.hpp"
#include "tailwatch/shape.hpp"
#include "tailwatch/stages.hpp"
#include "tailwatch/status.hpp"

namespace tailwatch {

enum class Phase : std::uint8_t { warming_up, normal, alarm };

struct Verdict {
  Phase phase = Phase::warming_up;
  EventKind event = EventKind::none;  ///< If not `none`, `Monitor::event` has the details.

  [[nodiscard]] bool alarm() const { return phase == Phase::alarm; }
};

/// A verdict with the figures behind it.
struct Score : Verdict {
  bool extreme = false;  ///< The radius is among the largest of the recent past.
  float radius = 1;      ///< The largest `1 / tail probability` among the sample's features.
  float rarity = 0;      ///< `-log10` of the chance of so unusual a healthy sample; NaN while warming up.
};

/// What a clock on the machine's wall reads, daylight saving included, in seconds since 1970.
struct LocalTime {
  std::uint32_t seconds;
};

/// The code that a monitor may use. An image links only what its resolvers name.
struct Resolver {
  std::span<const tailwatch_feature* const> features;
  decltype(&tailwatch::score_angle) score_angle = nullptr;  ///< Needed for a model that has an MV-set.

  static const Resolver everything;
  static const Resolver levels;
};

struct SelfTeaching;

/// What a monitor was given, as opposed to what it has learnt.
struct Config {
  std::span<std::byte> memory;
  Settings settings{};
  Labeller* labeller = nullptr;
  Scorer* scorer = nullptr;
  Model model{};  ///< With no model, only a shape.
  MvSet mv_set{};
  Resolver resolver{};
  const SelfTeaching* self_teaching = nullptr;  ///< Set by `start`.
};

class Core;

/// Watches one stream of samples, in memory that the caller owns.
class Monitor {
 public:
  /// With no model, only a gross value raises an alarm in this many samples.
  static constexpr std::uint32_t warm_up_samples = 256;

  /// `memory` is aligned to eight bytes. Use `start` or `load` next; until then samples are ignored.
  explicit Monitor(std::span<std::byte> memory) : config_{memory} {}
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  /// Begins with no model: the monitor warms up and calibrates itself.
  Status start(const Shape& shape, const Resolver& resolver = Resolver::everything);
  /// Begins from a model; if it has a published score, attach its scorer first. If it is refused, the monitor
  /// goes on as it was.
  Status load(const Model& model);
  /// As `load`, for a model that is compiled into the image and so can be trusted. The image then links only
  /// what `resolver` names, and no checks.
  Status load_exported(const Model& model, const Resolver& resolver);
  /// Forgets what was learnt since `start` or `load`. Rows and episodes keep their numbering.
  void relearn();

  void configure(const Settings& settings);
  /// Overrules what was learnt of a channel. It is part of the state, and lasts until `relearn`.
  void set_anchoring(std::size_t channel, Anchoring anchoring);
  /// Says that a channel is missing on purpose, which is then no fault. That is part of the state too.
  void leave_out(std::size_t channel, bool left_out);
  void attach(Labeller* labeller);
  void attach(Scorer* scorer);

  /// One value for each channel; NaN is a missing value, and so is any that a short sample lacks.
  Verdict push(std::span<const float> sample);
  Verdict push(std::span<const double> sample);
  Verdict push(std::span<const std::int32_t> sample);
  /// The same with the sample's time; see `set_time`.
  template <class Sample>
  Verdict push(const Sample& sample, LocalTime time) {
    set_time(time);
    return push(sample);
  }
  /// Gives the time of the next sample, from which the monitor counts on by its sample period. If it is never
  /// given, the hours of the day are counted from the start, and all days are alike.
  void set_time(LocalTime time);
  /// As `push`, with the same effect, but works out the figures that an ordinary sample does not need.
  Score score(std::span<const float> sample);
  Score score(std::span<const double> sample);

  struct Progress {
    std::size_t samples;  ///< How many were taken.
    Verdict verdict;      ///< On the last of them.
  };
  /// Pushes consecutive samples, and stops after the first that raises an event.
  Progress push_many(std::span<const float> samples);

  /// Says that samples were lost, so that the next one is not compared with the last.
  void skip();
  /// Says that an unknown time has passed, as after a restart. A total may have gone on counting, and hours
  /// that were counted from the start have to be learnt again.
  void lose_time();
  /// Closes an open episode at the next sample; a change that still lasts becomes the new normal.
  void acknowledge();

  [[nodiscard]] const Event& event() const;
  [[nodiscard]] const Model& model() const { return config_.model; }  ///< With none, only a shape.
  [[nodiscard]] const Shape& shape() const { return config_.model.shape; }
  [[nodiscard]] const Settings& settings() const { return config_.settings; }
  [[nodiscard]] std::uint32_t model_id() const { return config_.model.id; }  ///< 0 with no model.
  [[nodiscard]] Phase phase() const;
  [[nodiscard]] std::uint64_t rows() const;
  [[nodiscard]] std::uint32_t episodes() const;
  [[nodiscard]] float false_alarm_rate() const;  ///< The one in force.
  /// 100 while the machine is as it was learnt, and falling as it departs: 50 is enough for an alarm to
  /// stand. It does not adapt, so it can be trended.
  [[nodiscard]] float health() const;
  [[nodiscard]] float health(std::size_t channel) const;
  /// What a channel would read if nothing were wrong; NaN if there is no such channel.
  [[nodiscard]] float usual(std::size_t channel) const;
  /// Whether a channel is taken to follow something slow, so that only a far larger departure is wear.
  [[nodiscard]] bool wanders(std::size_t channel) const;
  /// Whether a channel is watched as a counter or an angle. Its samples and causes are then converted values.
  [[nodiscard]] Form form(std::size_t channel) const;
  /// The last sample, with its origins taken off, as a model's stages take it.
  [[nodiscard]] std::span<const float> last_sample() const { return recent_sample(0); }
  /// Likewise the sample `age` before the last; empty if it is not kept. Read these when an episode opens.
  [[nodiscard]] std::span<const float> recent_sample(std::size_t age) const;
  [[nodiscard]] std::span<const float> origins() const;
  /// Each channel's bits of evidence in the latest sample that had any: their direction is its angle.
  [[nodiscard]] std::span<const float> evidence() const;
  /// How many healthy samples the calibration rests on. Rates far under one in that many are extrapolated.
  [[nodiscard]] std::uint32_t calibration_samples() const;
  /// The radius that the reservoir's samples, the largest of the recent past, all reach.
  [[nodiscard]] float radial_threshold() const;
  /// The live angular measure: fills `shares` with each channel's mean part in the reservoir's angles.
  void angular_measure(std::span<float> shares) const;

  /// The sections that hold what has been learnt: little-endian words with no pointers, the same on every
  /// core.
  [[nodiscard]] std::span<std::byte> state();
  /// Checks bytes that were copied back over `state()`, after starting or loading as before. If they are
  /// refused, the monitor begins afresh.
  Status resume();
  /// The same for a state that this or any earlier release saved, with the same model and number of channels.
  /// A section that it lacks starts cold.
  Status restore(std::span<const std::byte> saved, const Shape& saved_shape,
                 std::uint8_t format = format_version);
  Status restore(StateSource& saved);
  /// While learning is held, samples are scored and the state can be copied out piece by piece.
  /// Whatever replaces the state lifts the hold.
  void hold_learning(bool held);
  [[nodiscard]] bool learning_held() const;
  /// Pools what a monitor of the same shape and model has learnt into this one. If its channels are in
  /// another order, `order` says which of them each of this one's is.
  Status merge(const Monitor& other, std::span<const std::uint16_t> order = {});
  /// For a monitor with no model that starts from what others have learnt: it takes its baselines from its
  /// own next samples, and raises no alarm during those few.
  void find_own_levels();
  /// Takes over all that a monitor with no model has learnt of its channels, which are this one's first.
  Status extend(const Monitor& narrower);

  /// For a model of this monitor: makes where the baselines stand their reference, and copies the sections
  /// that a model holds into `buffer`, which is as large as the state. The monitor is then of no further use.
  std::span<std::byte> make_start(std::span<std::byte> buffer);
  /// Calls `visit(angle)` on each sample in the reservoir: a byte for each channel, of which the largest is
  /// 255.
  template <class Visit>
  void for_each_extreme(Visit visit) const {
    for (std::size_t i = 0; i < shape().reservoir; ++i) {
      if (const std::span<const std::uint8_t> angle = extreme_angle(i); !angle.empty()) visit(angle);
    }
  }

 protected:
  /// Whether `load` would take a model, apart from its scorer.
  [[nodiscard]] Status check_own_parts(const Model& model) const;
  [[nodiscard]] Status check_room(const Shape& shape) const;
  /// Begins from a model that has passed those checks.
  void load_checked(const Model& model);

  Config config_;
  Core* core_ = nullptr;  ///< Null until it is started.

 private:
  void adopt(const Model& model, const Resolver& resolver);
  /// Fills the memory as the config's model does, if that is of the present format.
  void begin();
  void build_core();
  [[nodiscard]] std::span<const std::uint8_t> extreme_angle(std::size_t entry) const;

  /// The core is built here, so that users' code compiles neither Boost nor Highway.
  alignas(8) std::array<std::byte, 64 + (112 + 2 * feature_specs.size()) * sizeof(void*)> core_room_;
};

/// A monitor that owns its memory.
template <std::uint16_t Channels, Shape Size = Shape{Channels}>
class StaticMonitor : public Monitor {
 public:
  static_assert(Size.channels == Channels && is_valid(Size));

  StaticMonitor() : Monitor(memory_) {
    static_cast<void>(
        start(Size, Size.features == FeatureSet::levels ? Resolver::levels : Resolver::everything));
  }
  /// `model_id()` is 0 if the model was refused.
  explicit StaticMonitor(const Model& model) : Monitor(memory_) { static_cast<void>(load(model)); }

 private:
  alignas(8) std::array<std::byte, memory_needed(Size)> memory_;
};

}  // namespace tailwatch
