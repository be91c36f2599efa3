#include "tailwatch/fit/normal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "error_codes.hpp"
#include "faults.hpp"
#include "forms.hpp"
#include "location_scale.hpp"
#include "measures.hpp"
#include "modes_table.hpp"
#include "ram.hpp"
#include "tailwatch/fit/mv_set.hpp"
#include "tailwatch/published_scorer.hpp"

namespace tailwatch::fit {
namespace {

using Eigen::Index;

constexpr Index folds = 4;
/// A monitor's sketches remember about this many samples, so more would add time and little else.
constexpr Index most_rows = 1 << 17;
constexpr Index most_values = 1 << 22;
constexpr Index kept_stretches = 16;

/// Evenly spaced stretches of a long recording, the last of them at its end.
struct Thinning {
  Index rows;
  Index kept;

  [[nodiscard]] Index source(Index row) const {
    const Index length = kept / kept_stretches;
    return kept == rows ? row : row % length + row / length * (rows - length) / (kept_stretches - 1);
  }
};

/// What scoring a row with margins that never saw it gave.
struct HeldOut {
  Index row;
  Index fold;
  Assessment assessment;
  std::vector<float> evidence;  ///< Empty if there was none.
};

void rescore(std::vector<HeldOut>& held_out, Table mv_set,
             const std::function<bool(const HeldOut&)>& chosen) {
  MvSet set;
  if (set.open(mv_set) != Status::ok) return;
  for (HeldOut& one : held_out) {
    if (chosen(one) && one.assessment.total > 0) score_angle(set, one.evidence, one.assessment);
  }
}

class NormalFit {
 public:
  /// `rows` are some or all of the `whole` recording.
  NormalFit(const Rows& rows, const Rows& whole, std::span<const float> origins, const NormalOptions& options)
      : rows_(rows),
        whole_(whole),
        origins_(origins),
        options_(options),
        faulty_(static_cast<std::size_t>(rows.rows())),
        ranks_(origins.size()) {}

  /// The model has its shape.
  NormalSummary run(wire::ModelFile& model, std::span<const Form> forms) {
    shape_ = model.shape;
    if (!model[Part::scorer].empty() &&
        scorer_.emplace().open(model.view()[Part::scorer], ranks_) != Status::ok)
      throw DataError("the model's anomaly score is invalid");
    prepare();
    set_faults_aside();

    model[Part::modes] = modes_except(0, 0);
    std::vector<HeldOut> held_out;
    for (Index fold = 0; fold < folds; ++fold) {
      report(0.2 + 0.15 * static_cast<double>(fold));
      hold_out(fold, model[Part::modes], held_out);
    }
    model[Part::mv_set] = fit_angles(held_out);
    report(0.9);
    model[Part::start] = starting_state(model, held_out, forms);
    return summary_;
  }

 private:
  void report(double done) const {
    if (options_.progress) options_.progress("learning healthy behaviour", done);
  }
  [[nodiscard]] Index fold_start(Index fold) const { return rows_.rows() * fold / folds; }
  /// Of a row of the whole recording.
  [[nodiscard]] RowTime time_of(Index row) const {
    return options_.times.empty() ? RowTime() : options_.times[static_cast<std::size_t>(row)];
  }
  [[nodiscard]] bool healthy(Index row) const { return !faulty_[static_cast<std::size_t>(row)]; }

  [[nodiscard]] Eigen::ArrayXf healthy_values(std::size_t channel) const {
    std::vector<float> values;
    for (Index row = 0; row < rows_.rows(); ++row) {
      if (const float value = sample_of(rows_, row)[channel]; healthy(row) && is_finite(value))
        values.push_back(value);
    }
    return Eigen::ArrayXf::Map(values.data(), std::ssize(values));
  }

  void prepare() {
    channels_ = fit_location_scales(rows_, faulty_, origins_, shape_);
    coarsen_measures(std::span(channels_).first(options_.measured));
    levels_ = Replay::of_levels(rows_, faulty_, shape_, channels_).all_levels();
    for (Index row = 0; row < rows_.rows(); ++row) {
      if (!healthy(row)) levels_.row(row).setZero();
    }
    grams_.clear();
    for (Index fold = 0; fold < folds; ++fold) {
      const auto part = levels_.middleRows(fold_start(fold), fold_start(fold + 1) - fold_start(fold));
      grams_.emplace_back((part.transpose() * part).cast<double>());
    }
  }

  /// From every fold but one; from all of them if there is no such fold.
  [[nodiscard]] Eigen::MatrixXf relations_except(Index left_out) const {
    if (!has(shape_.features, FeatureId::relation)) return {};
    Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(rows_.cols(), rows_.cols());
    double count = 0;
    for (Index fold = 0; fold < folds; ++fold) {
      if (fold == left_out) continue;
      gram += grams_[static_cast<std::size_t>(fold)];
      count += static_cast<double>(fold_start(fold + 1) - fold_start(fold));
    }
    Eigen::MatrixXf weights = fit_relations(gram, count);
    // Speed and load explain vibration. If it explained them, they would be blamed for its faults.
    if (const Index slow = rows_.cols() - static_cast<Index>(options_.measured);
        options_.measured != 0 && slow != 0) {
      weights.rightCols(slow).setZero();
      weights.bottomRightCorner(slow, slow) = fit_relations(gram.bottomRightCorner(slow, slow), count);
    }
    return weights;
  }

  [[nodiscard]] wire::Bytes modes_except(Index first, Index end) const {
    if (!shape_.is_unordered() || scorer_) return {};
    std::vector<Index> kept;
    for (Index row = 0; row < rows_.rows(); row += modes_stride(rows_.rows(), rows_.cols())) {
      if ((row < first || row >= end) && healthy(row)) kept.push_back(row);
    }
    return fit_modes(levels_, kept, options_.seed);
  }

  void set_faults_aside() {
    Replay replay(rows_, faulty_, shape_, channels_, relations_except(folds));
    replay.learn_except(0, 0);
    summary_.set_aside = find_faults(replay, rows_.rows());
    drop_jobs(summary_.set_aside,
              [&](Index row) { return time_of(Thinning{whole_.rows(), rows_.rows()}.source(row)); });
    for (const Stretch& fault : summary_.set_aside) {
      std::fill(faulty_.begin() + fault.first, faulty_.begin() + fault.end, true);
    }
    if (!summary_.set_aside.empty()) prepare();
  }

  /// Scores one fold with everything learnt from the others: scores of rows that were learnt are too low.
  void hold_out(Index fold, const wire::Bytes& final_modes, std::vector<HeldOut>& held_out) {
    const Index first = fold_start(fold);
    const Index end = fold_start(fold + 1);
    // Modes that were found from few of the rows serve every fold, whose other rows they never saw.
    const Index stride = modes_stride(rows_.rows(), rows_.cols());
    const bool shared = stride >= 3 && !final_modes.empty();
    const wire::Bytes modes = shared ? final_modes : modes_except(first, end);
    const auto scored = [&](Index row) {
      return row >= first && healthy(row) && !(shared && row % stride == 0);
    };
    Replay replay(rows_, faulty_, shape_, channels_, relations_except(fold), modes);
    replay.learn_except(first, end);
    if (scorer_) replay.attach(&*scorer_);
    // Among many rows, one in five is enough to show how the scores of those with no evidence are spread.
    const auto exact = [&](Index row) { return scored(row) && (!shared || row % 5 == 1); };
    float ordinary_score = -1;
    replay.run(
        end,
        [&](Index row) {
          if (!scored(row)) return;
          HeldOut& one = held_out.emplace_back(HeldOut{row, fold, replay.assess(true), {}});
          float& score = one.assessment.score;
          if (score <= 0 && !scorer_) score = ordinary_score = exact(row) ? score : ordinary_score;
          if (one.assessment.log_radius > 0)
            one.evidence.assign(replay.evidence().begin(), replay.evidence().end());
        },
        exact);
  }

  /// The MV-set of the held-out extremes. Each fold's scores are redone with a set fitted on the other folds.
  wire::Bytes fit_angles(std::vector<HeldOut>& held_out) {
    if (scorer_ || shape_.channels < 2 || shape_.features == FeatureSet::levels) return {};
    if (options_.measured != 0) {
      wire::Bytes table = measures_mv_set(rows_.cols());
      rescore(held_out, table, [](const HeldOut&) { return true; });
      return table;
    }
    std::vector<const HeldOut*> extremes;
    for (const HeldOut& one : held_out) {
      if (!one.evidence.empty()) extremes.push_back(&one);
    }
    std::ranges::stable_sort(extremes, std::greater{},
                             [](const HeldOut* one) { return one->assessment.log_radius; });
    extremes.resize(std::min(extremes.size(),
                             static_cast<std::size_t>(3 * std::sqrt(static_cast<double>(held_out.size())))));

    const auto table_except = [&](Index fold) {
      Rows angles(std::ssize(extremes), rows_.cols());
      Index count = 0;
      for (const HeldOut* one : extremes) {
        if (one->fold != fold) std::ranges::copy(one->evidence, angles.row(count++).begin());
      }
      return count < 16 ? wire::Bytes{} : fit_mv_set(angles.topRows(count), options_.seed);
    };
    wire::Bytes whole = table_except(folds);
    MvSet set;
    if (whole.empty() || set.open(whole) != Status::ok) return {};
    summary_.extremes = extremes.size();
    summary_.cells = set.partition().cells();
    summary_.grid = TableReader(TableReader(whole).nested()).value<Partition::Header>().rings == 0;
    for (Index fold = 0; fold < folds; ++fold) {
      const wire::Bytes table = table_except(fold);
      rescore(held_out, table.empty() ? whole : table,
              [fold](const HeldOut& one) { return one.fold == fold; });
    }
    return whole;
  }

  /// A monitor counts only the first samples of an episode, so one long excursion must not fill the tail.
  [[nodiscard]] std::vector<float> declustered(const std::vector<HeldOut>& held_out) const {
    std::vector<float> scores;
    scores.reserve(held_out.size());
    for (const HeldOut& one : held_out) scores.push_back(one.assessment.score);
    if (!shape_.is_series()) return scores;
    std::vector<float> sorted = scores;
    const std::size_t above = std::max(sorted.size() / 128, sorted.size() < 128 ? sorted.size() / 4 : 32);
    std::nth_element(sorted.begin(), sorted.begin() + static_cast<Index>(above), sorted.end(),
                     std::greater{});
    const float high = sorted[above];
    std::vector<float> kept;
    for (auto first = scores.begin(); first != scores.end();) {
      auto end = first + 1;
      if (*first > high) {
        for (auto next = end; next != scores.end() && next - end < 16; ++next) {
          if (*next > high) end = next + 1;
        }
      }
      std::sort(first, end, std::greater{});
      for (auto one = first; one != end; ++one) kept.push_back(one == first ? *one : std::min(*one, high));
      first = end;
    }
    return kept;
  }

  /// A routine needs unbroken rows. A fault or two among them do not move its peaks.
  void learn_routine(Replay& replay, const wire::ModelFile& model) const {
    replay.begin_routine(model.sample_period, model.false_alarm_rate);
    for (Index row = 0; row < whole_.rows(); ++row) {
      const RowTime time = time_of(row);
      if (time.after_gap) replay.skip();
      if (time.local) replay.set_time({*time.local});
      replay.learn_routine(sample_of(whole_, row));
    }
  }

  wire::Bytes starting_state(const wire::ModelFile& model, const std::vector<HeldOut>& held_out,
                             std::span<const Form> forms) {
    Replay replay(rows_, faulty_, shape_, channels_, relations_except(folds), model.view()[Part::modes]);
    replay.learn_except(0, 0);
    for (const float score : declustered(held_out)) replay.calibrate(score);
    for (const HeldOut& one : held_out)
      replay.offer_extreme(static_cast<std::uint32_t>(rows_.rows() - one.row), one.assessment, one.evidence);
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      float drift_limit = 2 * channels_[c].scale;
      for (Index row = 0; row < rows_.rows(); row += 1 + rows_.rows() / 512) {
        const float distance = std::abs(sample_of(rows_, row)[c] - replay.baseline(c));
        if (healthy(row) && is_finite(distance)) drift_limit = std::max(drift_limit, distance);
      }
      replay.set_drift_limit(c, drift_limit);
      if (c < options_.measured) settle_measure(replay, c, channels_[c].scale, healthy_values(c));
      if (c < options_.anchoring.size() && options_.anchoring[c] != Anchoring::learnt)
        replay.set_anchoring(c, options_.anchoring[c]);
      if (replay.wanders(c)) summary_.wandering.push_back(c);
    }
    if (options_.measured != 0) replay.refresh_margins();
    if (has(shape_.features, FeatureId::routine)) learn_routine(replay, model);
    for (std::size_t c = 0; c < forms.size(); ++c) replay.set_form(c, forms[c]);
    replay.set_origins(origins_);
    replay.set_alarm_options(options_.alarm);
    summary_.rows_used = std::ranges::count(faulty_, false);
    summary_.modes = 4 * std::size_t{TableReader(model.view()[Part::modes]).value<std::uint32_t>()};
    return replay.make_start();
  }

  const Rows& rows_;
  const Rows& whole_;
  std::span<const float> origins_;
  const NormalOptions& options_;
  RowFlags faulty_;
  std::optional<PublishedScorer> scorer_;
  std::vector<float> ranks_;  ///< The scorer's working memory.
  Shape shape_;
  LocationScales channels_;
  Rows levels_;
  std::vector<Eigen::MatrixXd> grams_;
  NormalSummary summary_;
};

NormalSummary fit_thinned(const Rows& rows, std::span<const float> origins, std::span<const Form> forms,
                          const NormalOptions& options, wire::ModelFile& model) {
  const Index most = std::min(most_rows, most_values / rows.cols()) / kept_stretches * kept_stretches;
  if (rows.rows() <= most) return NormalFit(rows, rows, origins, options).run(model, forms);

  const Thinning thinning{rows.rows(), most};
  Rows kept(most, rows.cols());
  for (Index row = 0; row < most; ++row) kept.row(row) = rows.row(thinning.source(row));
  NormalSummary summary = NormalFit(kept, rows, origins, options).run(model, forms);
  for (Stretch& fault : summary.set_aside)
    fault = {thinning.source(fault.first), thinning.source(fault.end - 1) + 1};
  return summary;
}

Shape shape_for(const Rows& rows, const NormalOptions& options, const wire::ModelFile& model) {
  const auto channels = static_cast<std::uint16_t>(rows.cols());
  if (options.minimal) return Shape::minimal(channels);
  const bool series = options.timed || resembles_a_series(rows);
  Shape shape{channels, options.features.value_or(series ? FeatureSet::series : FeatureSet::rows)};
  // A waveform's measures are many, and already say how it moves.
  if (options.measured != 0 && !options.features) {
    shape = Shape::minimal(channels);
    shape.features = with(shape.features, FeatureId::relation);
  }
  // These were fitted to the readings as they are, and take the monitor's samples.
  if (!model.view()[Part::scorer].empty() || !model.view()[Part::classifier].empty())
    shape.features = without(shape.features, FeatureId::counters);
  // A published score is the only one.
  if (!model.view()[Part::scorer].empty()) shape.features = without(shape.features, FeatureId::routine);
  return shape;
}

}  // namespace

NormalSummary fit_normal(const Rows& rows, std::span<const float> origins, const NormalOptions& options,
                         wire::ModelFile& model) {
  if (rows.cols() < 1 || rows.cols() > Index{max_channels}) {
    throw DataError(fmt::format("a monitor takes 1 to {} channels, not {}", max_channels, rows.cols()));
  }
  if (rows.rows() < fewest_training_rows) {
    throw DataError(
        fmt::format("too few rows: {} cannot show what is normal; give at least {}, and thousands if you can",
                    rows.rows(), fewest_training_rows));
  }
  Shape shape = shape_for(rows, options, model);
  std::vector<std::string> left_out;
  if (options.ram != 0) left_out = shrink_to_fit(shape, model, options.ram);
  model.shape = shape;

  std::vector<ErrorCode> codes = find_error_codes(rows, origins);
  std::optional<Rows> changed;
  if (!codes.empty()) changed = without(rows, codes);
  std::vector<Form> forms;
  if (has(shape.features, FeatureId::counters)) forms = find_forms(changed ? *changed : rows, origins);
  std::vector own_origins(origins.begin(), origins.end());
  if (std::ranges::any_of(forms, [](const Form& form) { return form.kind() != Form::Kind::gauge; }))
    convert_forms(forms, options.times, model.sample_period, changed ? *changed : changed.emplace(rows),
                  own_origins);

  NormalSummary summary = fit_thinned(changed ? *changed : rows, own_origins, forms, options, model);
  summary.left_out = std::move(left_out);
  summary.forms = std::move(forms);
  summary.error_codes = std::move(codes);
  return summary;
}

}  // namespace tailwatch::fit
