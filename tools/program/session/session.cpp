#include "session/session.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cli/stop.hpp"
#include "table/limits.hpp"

namespace tailwatch::session {
namespace {

constexpr std::chrono::seconds save_interval{60};

}  // namespace

std::vector<cli::Option> command_options(SessionOptions& options, bool with_state) {
  std::vector<cli::Option> all{
      {"INPUT", &options.input, "FILE", "A table of samples, or - for standard input", true},
      {"-m,--model", &options.model, "FILE",
       "A model from 'fit'. With none, the monitor warms up by itself"}};
  if (with_state) {
    all.push_back({"--state", &options.state, "FILE",
                   "Go on from this file if it exists, and save what is learnt in it"});
  }
  cli::append(all, command_options(options.settings));
  cli::append(all, table::command_options(options.table));
  return all;
}

Session::Session(SessionOptions options, cli::Output& output)
    : options_(std::move(options)), settings_(to_settings(options_.settings)), output_(output) {
  table::Options& table = options_.table;
  const bool one_stream = table.stream_by.empty() || !table.stream.empty();
  if (!options_.state.empty()) table::require_one_stream(table);
  if (!options_.model.empty()) {
    model_ = std::make_shared<const wire::ModelFile>(wire::read_model(options_.model));
    table.waveform.known = detector::Waveforms::of(*model_);
    if (!table.channels.empty() &&
        table.channels != (table.waveform.known ? table.waveform.known->columns() : model_->channels)) {
      throw cli::UsageError("a model chooses its own channels: give --channels to 'fit' instead");
    }
    stages_.emplace(model_->view(), Settings{}, options_.model);
    table.channels = model_->channels;
    table.explain = false;
  }
  std::optional<wire::StateFile> state;
  if (!options_.state.empty()) {
    lock_.emplace(options_.state);
    if (std::filesystem::exists(options_.state)) state = wire::read_state(options_.state);
    if (state && table.channels.empty()) table.channels = state->channels;
    if (state && !model_ && !state->waveform.empty())
      table.waveform.known = std::make_shared<const detector::Waveforms>(state->waveform, state->channels);
    if (state) table.waveform.rows_before = state->raw_rows;
  }
  table.waveform.allowed = table.waveform.known || (!model_ && !state);
  if (settings_.frozen && !model_ && !state) {
    throw cli::UsageError(
        "--frozen needs a --model or a saved --state: a monitor that learns nothing never warms up");
  }

  // Stopping early is of use only where something would otherwise be lost. A file can be read again.
  if (std::error_code ignored; lock_ || !std::filesystem::is_regular_file(options_.input, ignored))
    cli::stop_on_signals();
  table.before_wait = [this] {
    output_.flush();
    keep_house();
  };
  reader_.emplace(options_.input, table);
  const bool period_known =
      settings_.sample_period > 0 || reader_->has_time() || (model_ && model_->sample_period > 0);
  require_period(settings_, period_known);
  options_.settings.anchorings.require_among(reader_->channels());
  if (one_stream && monitored()) only_ = &detector_named({});
  if (state && only_ != nullptr) {
    only_->restore(*state, options_.state);
    only_->overrule(options_.settings.anchorings);
  }
}

Session::~Session() {
  if (lock_ && unsaved_) {
    cli::tell(fmt::format("tailwatch: {} is as it was last saved; the rows since then can be given again",
                          options_.state));
  }
}

detector::Detector& Session::detector_named(std::string_view stream) {
  if (const auto found = detectors_.find(stream); found != detectors_.end()) return found->second;
  if (detectors_.size() >= table::max_streams) {
    throw DataError(
        fmt::format("column '{}' names more than {} streams", options_.table.stream_by, table::max_streams));
  }
  detector::Detector& made =
      detectors_.try_emplace(std::string(stream), reader_->channels(), model_, settings_).first->second;
  made.overrule(options_.settings.anchorings);
  return made;
}

const table::Row* Session::next() {
  if (++rows_ % 4096 == 0) keep_house();
  try {
    const table::Row* row = reader_->next();
    if (row != nullptr) unsaved_ = true;
    if (row == nullptr && cli::stop_requested())
      cli::tell(fmt::format("Stopped on request, after {} rows.", fmt::group_digits(rows_ - 1)));
    return row;
  } catch (const DataError&) {
    finish();
    throw;
  }
}

void Session::keep_house() {
  if (!reader_) return;
  if (show_status) {
    show_status();
  } else if (reader_->progress() > 0) {
    progress_("reading", reader_->progress());
  }
  if (lock_ && std::chrono::steady_clock::now() - saved_ >= save_interval) {
    try {
      finish();
    } catch (const DataError& error) {
      // A full disk must not end the watch.
      cli::tell(fmt::format("tailwatch: {}; will try again", error.what()));
    }
  }
}

void Session::finish() {
  output_.flush();
  saved_ = std::chrono::steady_clock::now();
  if (lock_ && only_ != nullptr) {
    wire::StateFile state = only_->save();
    if (const auto& waveforms = reader_->waveforms()) {
      state.waveform = waveforms->table();
      state.raw_rows = only_->window() != nullptr ? only_->row() : options_.table.waveform.rows_before;
    }
    wire::replace_file(options_.state, wire::encode(state));
  }
  unsaved_ = false;
}

}  // namespace tailwatch::session
