#include "table/waveform/windows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cli/console.hpp"
#include "cli/stop.hpp"
#include "table/waveform/clipping.hpp"
#include "table/waveform/survey.hpp"
#include "tailwatch/detector/vector_fft.hpp"

namespace tailwatch::table {
namespace {

/// A recording that is longer gives a model enough of all but the longest windows. With labels, each class
/// has to.
constexpr std::size_t training_survey_frames = 1 << 19;
constexpr std::size_t labelled_survey_frames = 1 << 21;
/// Little, since a live input is not watched meanwhile.
constexpr double survey_seconds = 0.5;
/// Clipping that matters lasts, so it is looked for in one window of so many.
constexpr std::uint64_t clipping_interval = 7;

}  // namespace

double Windows::settle_rate() const {
  const double given = parse_rate(options_.rate);
  const double stored = options_.known ? options_.known->plan().header().rate : 0;
  const double rate = raw_->rate() > 0 ? raw_->rate() : given > 0 ? given : stored;
  for (const auto& [other, whose] :
       {std::pair{given, "--waveform says"}, {stored, "the model or state is for"}}) {
    if (other > 0 && std::abs(other / rate - 1) > 1e-3)
      throw DataError(
          fmt::format("{}: the rate is wrong: it is {:g} Hz, and {} {:g} Hz", name(), rate, whose, other));
  }
  return rate;
}

Windows::Windows(std::unique_ptr<RowSource> raw, const Options& options)
    : raw_(std::move(raw)),
      options_(options.waveform),
      explain_(options.explain),
      extras_(options.extras.size()),
      last_extras_(extras_.size()) {
  if (options_.snapshot &&
      (*options_.snapshot < waveform::Plan::shortest_window || *options_.snapshot > UINT32_MAX))
    throw cli::UsageError(
        fmt::format("--snapshot takes at least {} samples", waveform::Plan::shortest_window));
  if (raw_->rate() > 0) options_.rate.clear();
  choose_plan();

  const waveform::Plan::Header& header = waveforms_->plan().header();
  transform_ = detector::vector_fft(header.window);
  memory_.resize(waveform::Analyser::memory_needed(header));
  if (analyser_.open(waveforms_->table(), memory_, transform_.get()) != Status::ok)
    throw DataError("the front end cannot be opened");
  for (const std::string& column : waveforms_->columns())
    places_.push_back(
        static_cast<std::size_t>(std::ranges::find(raw_->channels(), column) - raw_->channels().begin()));
  slow_.assign(header.slow, NAN);
  clipped_.resize(header.axes);
  breaks_.emplace(rate_, options_.snapshot.value_or(header.snapshot), options_.labelled);
  broken_.assign_range(breaks_->find(frames_) | std::views::reverse);
  window_ = {waveforms_.get(), &analyser_, options_.rows_before, {}};
  row_.stream = stream_ = options.stream;
  row_.window = &window_;
}

void Windows::choose_plan() {
  if (waveforms_) require_no_choices(options_, "is settled by the model or state: give it to 'fit' instead");
  const fit::WaveformChoices choices = to_choices(options_);
  const std::size_t count = waveforms_          ? waveforms_->plan().header().window
                            : options_.labelled ? labelled_survey_frames
                            : options_.training
                                ? training_survey_frames
                                : std::max<std::size_t>(std::lround(survey_seconds * rate_), 1024);
  // In steps, so that a short recording takes little memory.
  while (more_ && frames_.count < count)
    more_ = raw_->append(frames_, std::min<std::size_t>(count - frames_.count, 16384));
  if (frames_.count == 0) throw DataError(name() + " has no rows");
  try {
    check_rate(frames_, rate_);
    if (waveforms_) return;
    const fit::WaveformSurvey survey = survey_waveforms(frames_, !more_, raw_->channels(), rate_, options_);
    auto [table, channels] = fit::plan_waveforms(choices, survey);
    waveforms_ = std::make_shared<const detector::Waveforms>(std::move(table), std::move(channels));
    for (const fit::Order& order : choices.orders) {
      if (!std::ranges::contains(waveforms_->channels(),
                                 fmt::format("{}.{}", survey.axes.front(), order.name)))
        warn(fmt::format("the {} frequency is too low for windows so short, and is not watched", order.name));
    }
    if (options_.slow.empty() && survey.slow.size() > (survey.speed ? 1 : 0) && explain_)
      warn(fmt::format("taken as slow channels, not waveforms: {}; --slow overrules that",
                       fmt::join(survey.slow, ", ")));
  } catch (const DataError& error) {
    throw DataError(fmt::format("{}: {}", name(), error.what()));
  }
}

void Windows::warn(const std::string& message) {
  warnings_.push_back(message);
  cli::tell(printable(fmt::format("{}: {}", name(), message)));
}

Summary Windows::summary() const {
  Summary summary = raw_->summary();
  summary.form += ", " + waveforms_->summary();
  if (!raw_->has_time()) summary.time_column = "the rate";
  summary.notes.append_range(warnings_);
  return summary;
}

bool Windows::refill() {
  frames_.clear();
  at_ = 0;
  more_ = more_ && raw_->append(frames_, analyser_.wanted());
  broken_.assign_range(breaks_->find(frames_) | std::views::reverse);
  return frames_.count != 0;
}

const Row* Windows::next() {
  while (analyser_.wanted() != 0) {
    if (at_ == frames_.count && !refill()) {
      if (windows_ != 0 || cli::stop_requested()) return nullptr;
      throw DataError(
          fmt::format("{} is too short: a window takes {} samples with no break, and it has {} in all",
                      name(), waveforms_->plan().header().window, window_.last_row - options_.rows_before));
    }
    if (!broken_.empty() && broken_.back() == at_) {
      broken_.pop_back();
      analyser_.restart();
      if (options_.labelled) last_extras_ = extras_;
    }
    feed(std::min(analyser_.wanted(), (broken_.empty() ? frames_.count : broken_.back()) - at_));
  }
  return make_row();
}

void Windows::feed(std::size_t count) {
  const std::size_t width = places_.size();
  const std::size_t axes = width - slow_.size();
  std::span<const float> values = std::span(frames_.values).subspan(at_ * width, count * width);
  if (!slow_.empty()) {
    axes_.clear();
    for (const float* frame = values.data(); frame != values.data() + values.size(); frame += width) {
      for (std::size_t c = 0; c < axes; ++c) axes_.push_back(frame[places_[c]]);
      for (std::size_t c = axes; c < width; ++c) {
        if (!std::isnan(frame[places_[c]])) slow_[c - axes] = frame[places_[c]];
      }
    }
    values = axes_;
  }
  analyser_.take(values);

  // A row takes the first cell that is new since the row before, so that a short event keeps its mark.
  for (std::size_t i = at_ * extras_.size(); i < (at_ + count) * extras_.size(); ++i) {
    std::string& kept = extras_[i % extras_.size()];
    if (kept == last_extras_[i % extras_.size()]) kept = frames_.extras[i];
  }
  at_ += count;
  window_.last_row += count;
}

const Row* Windows::make_row() {
  spectra_.clear();
  values_.assign_range(analyser_.analyse(slow_, this));
  std::ranges::fill(slow_, NAN);
  ++windows_;
  window_.spectra = spectra_;
  row_.values = values_;
  const double seconds = static_cast<double>(window_.last_row) / rate_;
  row_.time = raw_->has_time() ? frames_.times[at_ - 1]
                               : Time{std::llround(seconds * 1e6) * 1000, 0, Time::Kind::elapsed};

  row_extras_ = extras_;
  extra_views_.assign_range(row_extras_);
  row_.extras = extra_views_;
  last_extras_.assign_range(std::span(frames_.extras).subspan((at_ - 1) * extras_.size(), extras_.size()));
  extras_ = last_extras_;
  return &row_;
}

void Windows::observe(std::size_t axis, std::span<const float> samples, const waveform::Spectra& spectra) {
  if (options_.spectra) {
    spectra_.append_range(spectra.signal().power);
    spectra_.append_range(spectra.envelope().power);
  }
  if (clipped_[axis] || windows_ % clipping_interval != 0 || !is_clipped(samples)) return;
  clipped_[axis] = true;
  warn(fmt::format(
      "{} is clipped by row {}: the sensor's range is too small, so peaks read low and the spectrum has "
      "false harmonics",
      waveforms_->columns()[axis], window_.last_row));
}

}  // namespace tailwatch::table
