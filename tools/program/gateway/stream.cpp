#include "gateway/stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

#include "gateway/clock.hpp"

namespace tailwatch::gateway {
namespace {

constexpr std::size_t longest_channel_name = 256;
constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

bool has_name(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::vector<std::string> names_beyond(const std::vector<std::string>& known,
                                      const std::vector<std::string>& names) {
  std::vector<std::string> beyond;
  for (const std::string& name : names) {
    if (!has_name(known, name) && known.size() + beyond.size() < max_channels) beyond.push_back(name);
  }
  return beyond;
}

}  // namespace

Stream::Stream(std::string name, StreamNotes notes, const Rule& rule, Surroundings& around)
    : rule_(&rule),
      around_(around),
      heard_(steady_seconds()),
      name_(std::move(name)),
      notes_(std::move(notes)) {}

Stream::~Stream() { around_.channels_left += static_cast<std::int64_t>(watched_.size()); }

void Stream::resume(const wire::StateFile& state, const std::string& file_name) {
  const detector::SharedModel& model = rule_->model;
  if (state.model_id != (model ? model->id : 0)) {
    start_over();
    if (!started()) build(state.channels);
    unsaved = true;
    return;
  }
  auto resumed = std::make_unique<detector::Detector>(state.channels, model, rule_->settings);
  resumed->restore(state, file_name);
  detector_ = std::move(resumed);
  if (const auto more = names_beyond(state.channels, rule_->channels); !model && !more.empty()) {
    detector_->add_channels(more);
  }
  fit_to_channels();
}

void Stream::follow(const Rule& rule) {
  rule_ = &rule;
  resume(detector_->save(), name_);
}

void Stream::start_over() {
  if (!notes_.open_event.empty()) {
    auto event = nlohmann::ordered_json::parse(notes_.open_event);
    if (event.contains("time")) event["opened"] = event["time"];
    event.update(
        {{"event", "close"}, {"row", notes_.rows}, {"time", to_string(notes_.time)}, {"ending", "reset"}});
    around_.emit(around_.messages.event(notes_.event_topic, name_, event, stable_hash(notes_.open_event)));
    notes_.open_event.clear();
  }
  notes_.rows_before = notes_.rows;
  notes_.episodes_before = notes_.episodes;
  notes_.sample.clear();
  if (started()) build(std::vector(detector_->channels()));
}

void Stream::acknowledge() { detector_->monitor().acknowledge(); }

wire::StateFile Stream::save() {
  wire::StateFile state = detector_->save();
  state.stream = name_;
  state.notes = notes_.encode();
  return state;
}

void Stream::build(const std::vector<std::string>& found) {
  const Rule& rule = *rule_;
  const auto& own = rule.model ? rule.model->channels : rule.channels.empty() ? found : rule.channels;
  const detector::Detector* warm = rule.warm_start.get();
  // A device with none of the fleet's channels is of another kind.
  if (warm != nullptr && std::ranges::find_first_of(own, warm->channels()) == own.end()) warm = nullptr;
  auto built = std::make_unique<detector::Detector>(warm != nullptr ? warm->channels() : own, rule.model,
                                                    rule.settings);
  if (warm != nullptr) {
    const Status status = built->monitor().merge(warm->monitor());
    if (status != Status::ok) throw DataError(fmt::format("{} {}", rule.warm_start_path, describe(status)));
    built->monitor().find_own_levels();
    if (const auto more = names_beyond(warm->channels(), own); !more.empty()) built->add_channels(more);
  }
  // A first sample may be half joined, and its columns may have moved.
  std::vector<double> sample(built->channels().size(), no_value);
  for (std::size_t i = 0; started() && i < sample.size(); ++i) {
    const std::size_t old = column_of(built->channels()[i], i);
    if (old < notes_.sample.size()) sample[i] = notes_.sample[old];
  }
  notes_.sample = std::move(sample);
  detector_ = std::move(built);
  fit_to_channels();
}

void Stream::fit_to_channels() {
  const std::vector<std::string>& channels = detector_->channels();
  around_.channels_left -= std::ssize(channels) - std::ssize(watched_);
  watched_.clear();
  for (const std::string& channel : channels) {
    detector_->monitor().leave_out(watched_.size(), !rule_->watches(channel));
    watched_.push_back(rule_->watches(channel));
  }
  watched_count_ = static_cast<std::size_t>(std::ranges::count(watched_, true));
  by_name_.resize(channels.size());
  std::iota(by_name_.begin(), by_name_.end(), std::uint16_t{0});
  std::ranges::sort(by_name_, {}, [&](std::uint16_t column) { return std::string_view(channels[column]); });
  notes_.sample.resize(channels.size(), no_value);
  joined_ =
      static_cast<std::size_t>(std::ranges::count_if(notes_.sample, [](double x) { return !std::isnan(x); }));
  join_deadline_ = steady_seconds() + rule_->join_window;
  detector_->overrule(rule_->anchorings);
  apply_period();
}

std::size_t Stream::column_of(std::string_view channel, std::size_t guess) const {
  const std::vector<std::string>& channels = detector_->channels();
  if (guess < channels.size() && channels[guess] == channel) return guess;
  const auto found = std::ranges::lower_bound(
      by_name_, channel, {}, [&](std::uint16_t column) { return std::string_view(channels[column]); });
  return found != by_name_.end() && channels[*found] == channel ? *found : no_column;
}

bool Stream::is_missing(double value) const {
  return std::isnan(value) || std::ranges::find(rule_->missing, value) != rule_->missing.end();
}

bool Stream::could_be_channel(const Field& field) const {
  if (!rule_->watches(field.name)) return false;
  if (rule_->model) return !started() && has_name(rule_->model->channels, field.name);
  return !field.incidental || !rule_->channels.empty();
}

bool Stream::find_columns(const Reading& reading) {
  around_.columns.clear();
  bool all_known = true;
  // A device mostly sends its fields, and its topics, in the same order.
  std::size_t guess = next_column_ < watched_.size() ? next_column_ : 0;
  for (const Field& field : reading.fields) {
    const std::size_t column = started() ? column_of(field.name, guess) : no_column;
    if (column != no_column) guess = column + 1;
    all_known = all_known && (column != no_column || is_missing(field.value) || !could_be_channel(field));
    around_.columns.push_back(
        column != no_column && watched_[column] && !is_missing(field.value) ? column : no_column);
  }
  next_column_ = guess;
  return all_known;
}

void Stream::note_left_out(const Reading& reading) {
  for (const Field& field : reading.fields) {
    if (field.incidental && !could_be_channel(field) && left_out_.size() < max_channels &&
        !has_name(left_out_, field.name) && field.name.size() <= longest_channel_name) {
      left_out_.emplace_back(field.name);
    }
  }
}

void Stream::add_channels(const Reading& reading) {
  std::vector<std::string> names = started() ? detector_->channels() : std::vector<std::string>();
  const auto known = std::ssize(names);
  for (const Field& field : reading.fields) {
    // A field that is null at first sight keeps its place, as an empty cell does in a table.
    if ((started() && is_missing(field.value)) || !could_be_channel(field) || has_name(names, field.name))
      continue;
    if (field.name.size() > longest_channel_name) {
      around_.tally.refuse(Refusal::channels, name_, "a channel's name may have up to 256 bytes");
    } else if (names.size() == max_channels || std::ssize(names) - known >= around_.channels_left) {
      around_.tally.refuse(Refusal::channels, name_,
                           names.size() == max_channels
                               ? "a stream may have up to 256 channels; the fields after those are left out"
                               : "the streams together have as many channels as --max-channels allows");
      break;
    } else {
      names.emplace_back(field.name);
    }
  }
  if (std::ssize(names) == known) return;
  if (!started() || detector_->monitor().rows() == 0) {
    build(names);
  } else {
    detector_->add_channels(std::vector(names.begin() + known, names.end()));
    fit_to_channels();
  }
}

void Stream::take(const Reading& reading, bool partial, std::int64_t arrival) {
  const bool first_sample = !started() || detector_->monitor().rows() == 0;
  if (notes_.rows == 0 && !rule_->model) note_left_out(reading);
  bool too_late = false;
  if (!find_columns(reading)) {
    // The sample that a new topic belongs to has just been finished without it. Starting the next with it
    // would pair each of its values with the wrong ones from then on.
    too_late = partial && !first_sample && !is_joining();
    add_channels(reading);
    find_columns(reading);
  }
  const std::vector<std::size_t>& columns = around_.columns;
  if (!started() || too_late) return;
  note_arrival(arrival, static_cast<bool>(reading.time));

  const auto has_value = [&](std::size_t column) {
    return column != no_column && !std::isnan(notes_.sample[column]);
  };
  const bool later = reading.time && reading.time.nanoseconds != notes_.time.nanoseconds;
  if (is_joining() && (!partial || later || std::ranges::any_of(columns, has_value))) finish_sample();
  const bool empty = std::ranges::all_of(columns, [](std::size_t column) { return column == no_column; });
  if (empty && (partial || !reading.time)) return;
  if (!is_joining()) {
    notes_.time = reading.time ? reading.time : Time{arrival, 0, Time::Kind::zoned};
    notes_.own_time = static_cast<bool>(reading.time);
    join_deadline_ = heard_ + rule_->join_window;
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] == no_column) continue;
    if (!has_value(columns[i])) ++joined_;
    notes_.sample[columns[i]] = reading.fields[i].value;
  }
  const bool knows_channels = !first_sample || rule_->model || !rule_->channels.empty();
  if (!partial || (knows_channels && joined_ >= watched_count_)) finish_sample();
}

void Stream::finish_sample() {
  // Messages that the broker kept arrive all at once, and say nothing of when they were measured.
  if (!notes_.own_time && notes_.rhythm.is_on_time(sample_period())) detector_->set_time_of_day(notes_.time);
  if (notes_.rhythm.on_sample() && !notes_.own_time) apply_period();
  const Verdict verdict = detector_->push(notes_.sample, notes_.own_time ? notes_.time : Time{});
  std::ranges::fill(notes_.sample, no_value);
  joined_ = 0;
  if (notes_.rows == 0) around_.tally.introduce(name_, detector_->channels(), std::exchange(left_out_, {}));
  notes_.rows = notes_.rows_before + detector_->monitor().rows();
  ++around_.tally.samples;
  if (verdict.event != EventKind::none) raise(verdict.event);
}

void Stream::raise(EventKind kind) {
  if (kind == EventKind::ready) return;  // The status says so.
  detector::NamedEvent named = detector::last_event(*detector_, name_);
  named.time = notes_.time;
  named.sample_period = sample_period();
  named.event.row += notes_.rows_before;
  if (named.event.episode != 0) notes_.episodes = named.event.episode += notes_.episodes_before;
  nlohmann::ordered_json event = detector::to_json(named);
  if (kind == EventKind::close && !notes_.open_event.empty()) {
    event["opened"] = nlohmann::ordered_json::parse(notes_.open_event)["time"];
  }
  around_.emit(around_.messages.event(notes_.event_topic, name_, event,
                                      static_cast<std::uint64_t>(notes_.time.nanoseconds)));
  if (around_.show) around_.show(named);
  if (kind == EventKind::open) {
    for (auto& channel : event["channels"]) channel.erase("before");
    notes_.open_event = detector::json_line(event);
  } else if (kind == EventKind::close) {
    notes_.open_event = std::string();
  }
}

double Stream::sample_period() const {
  const bool by_arrival =
      rule_->settings.sample_period == 0 && !detector_->last_time() && notes_.rhythm.period > 0;
  return by_arrival ? notes_.rhythm.period : detector_->sample_period();
}

void Stream::apply_period() {
  Settings settings = rule_->settings;
  settings.sample_period = static_cast<float>(sample_period());
  detector_->monitor().configure(settings);
}

double Stream::silence_limit() const {
  const double period = sample_period();
  return std::max({period > 0 ? 30.0 : 3600.0, 5 * period, 3 * notes_.rhythm.longest_wait});
}

void Stream::note_arrival(std::int64_t arrival, bool own_time) {
  heard_ = steady_seconds();
  notes_.silent = false;
  if (notes_.rhythm.on_message(arrival, silence_limit()) && !own_time) detector_->monitor().skip();
}

bool Stream::check_silence(double now, double listening_since) {
  const double limit = rule_->silent_after > 0 ? rule_->silent_after : silence_limit();
  if (notes_.silent || now - std::max(heard_, listening_since) <= limit) return false;
  notes_.silent = true;
  unsaved = true;
  return true;
}

Condition Stream::condition() const {
  if (notes_.silent) return Condition::silent;
  const Phase phase = detector_->monitor().phase();
  if (phase == Phase::warming_up) return Condition::warming_up;
  return phase == Phase::alarm ? Condition::alarm : Condition::normal;
}

bool Stream::note_health() {
  // Health moves slowly, and a broker should not get a status for each sample.
  constexpr std::uint64_t rows_between = 16;
  constexpr float least_move = 0.05F;
  if (notes_.rows % rows_between != 0) return false;
  const float health = detector_->monitor().health();
  if (std::abs(health - noted_health_) <= least_move * noted_health_) return false;
  noted_health_ = health;
  return true;
}

Outgoing Stream::status() const {
  const bool known = detector_->monitor().phase() != Phase::warming_up;
  return around_.messages.status(name_, condition(), notes_.open_event, known ? detector_.get() : nullptr);
}

}  // namespace tailwatch::gateway
