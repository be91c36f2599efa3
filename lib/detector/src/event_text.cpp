#include "tailwatch/detector/event_text.hpp"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tailwatch/detector/words.hpp"

namespace tailwatch::detector {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array kind_words{"none", "open", "close", "ready", "drift", "stale", "alive", "routine"};
constexpr std::array ending_words{"none", "recovered", "new_normal", "acknowledged"};
constexpr std::array symptom_words{"level", "relation", "step", "shift",     "noise", "stuck",   "missing",
                                   "rail",  "wear",     "hour", "last_hour", "idle",  "running", "quiet"};

template <class Words, class Enum>
const char* word_for(const Words& words, Enum value) {
  return words.at(static_cast<std::size_t>(value));
}

std::string name_in(std::span<const std::string> names, std::size_t index, std::string_view prefix) {
  return index < names.size() ? names[index] : fmt::format("{}{}", prefix, index + 1);
}

double rounded(double value, double parts) { return std::round(value * parts) / parts; }

double to_digits(double x, int digits) {
  return std::strtod(fmt::format("{:.{}g}", x, digits).c_str(), nullptr);
}

/// The sum, with only the digits that a float's offset can vouch for.
double sum_of(float origin, float offset) {
  const double sum = double{origin} + offset;
  if (sum == 0 || !std::isfinite(sum)) return sum;
  if (offset == 0) return shortest(origin);
  const double size = std::max(std::abs(double{offset}), std::abs(sum) * 1e-8);
  const int digits =
      6 + static_cast<int>(std::floor(std::log10(std::abs(sum))) - std::floor(std::log10(size)));
  return to_digits(sum, std::max(digits, 1));
}

Json time_json(const Time& time) { return time ? Json(to_string(time)) : Json(); }

/// It was found by its length, and not by a sample's rarity.
bool is_lasting_fault(const Event& event) {
  return event.cause_count != 0 && event.cause_slots[0].symptom > Symptom::stuck &&
         event.cause_slots[0].symptom <= Symptom::wear;
}

/// A return period of more than a hundred times the history is a guess. No device has seen more than 2^25
/// samples.
bool is_beyond_history(const NamedEvent& named, double rarity) {
  return rarity > std::log10(named.samples_seen != 0 ? named.samples_seen : TailView::max_horizon) + 2;
}

/// Its observed and expected figures are no readings.
bool is_measure(Symptom symptom) { return symptom > Symptom::last_hour; }

const Form& form_of(const NamedEvent& named, const Cause& cause) {
  return named.forms.at(static_cast<std::size_t>(&cause - named.event.cause_slots.data()));
}

bool is_from_waveform(const NamedEvent& named, const Cause& cause) {
  return named.waveforms != nullptr && named.waveforms->measures(cause.channel);
}

float frequency_of(const NamedEvent& named, const Cause& cause) {
  return named.frequencies.at(static_cast<std::size_t>(&cause - named.event.cause_slots.data()));
}

/// "9 times", with digits enough to tell it from 1.
std::string times_words(double ratio) {
  return fmt::format("{} times", to_digits(ratio, ratio > 0.95 && ratio < 1.5 ? 3 : 2));
}

/// A value of a cause's channel, given its offset from `origin`.
double reading_of(const NamedEvent& named, const Cause& cause, float origin, float offset) {
  if (is_from_waveform(named, cause))
    return to_digits(named.waveforms->reading(cause.channel, double{origin} + offset), 5);
  const Form& form = form_of(named, cause);
  if (form.kind() != Form::Kind::angle) return sum_of(origin, offset);
  return rounded(form.as_read(double{origin} + offset), 1000);
}

double figure_of(const NamedEvent& named, const Cause& cause, float offset) {
  return is_measure(cause.symptom) ? sum_of(0, offset) : reading_of(named, cause, cause.origin, offset);
}

std::string hour_words(const NamedEvent& named, Symptom symptom) {
  if (symptom != Symptom::hour && symptom != Symptom::last_hour) return "";
  const bool last = symptom == Symptom::last_hour;
  if (!named.wall_time) return last ? "the last hour" : "this time of day";
  const std::uint32_t time = *named.wall_time - (last ? 3600 : 0);
  const std::chrono::weekday day(std::chrono::sys_days(std::chrono::days(time / 86400)));
  return fmt::format("{}{:02}:00 {}", last ? "the hour from " : "", time / 3600 % 24,
                     day.iso_encoding() > 5 ? "at the weekend" : "on a working day");
}

std::string spell_words(const NamedEvent& named, double samples) {
  if (named.sample_period > 0) return describe_duration(samples * named.sample_period);
  return fmt::format("{:.0f} sample{}", samples, std::round(samples) == 1 ? "" : "s");
}

std::string symptom_phrase(const NamedEvent& named, const Cause& cause) {
  const bool up = cause.direction > 0;
  const std::array<const char*, symptom_words.size()> phrases{
      up ? "is high" : "is low",
      up ? "is high for what the other channels read" : "is low for what the other channels read",
      up ? "jumped up" : "dropped",
      up ? "has shifted up" : "has shifted down",
      "is noisy",
      "is stuck",
      "has stopped reporting",
      up ? "is pinned high" : "is pinned low",
      up ? "has crept up" : "has crept down",
      up ? "is high for " : "is low for ",
      up ? "was high over " : "was low over ",
      "has not run",
      "has not stopped",
      "hardly changes"};
  return word_for(phrases, cause.symptom) + hour_words(named, cause.symptom);
}

/// For a measure of a waveform that is high or low, which analysts give as a ratio; else empty.
std::string describe_ratio(const NamedEvent& named, const Cause& cause, const std::string& name) {
  const double observed = figure_of(named, cause, cause.observed_offset);
  const double expected = figure_of(named, cause, cause.expected_offset);
  const Symptom symptom = cause.symptom;
  if (!std::isfinite(observed / expected) || (symptom > Symptom::shift && symptom != Symptom::wear))
    return "";
  return fmt::format("{} {} {} {}: {}{}, expected about {}", name,
                     symptom == Symptom::wear ? "has crept to" : "is", times_words(observed / expected),
                     symptom == Symptom::relation || symptom == Symptom::shift
                         ? "what the other channels suggest"
                         : "its usual level",
                     to_digits(observed, 3), named.waveforms->unit(cause.channel), to_digits(expected, 3));
}

std::string describe_cause(const NamedEvent& named, const Cause& cause) {
  const bool counts = form_of(named, cause).kind() == Form::Kind::counter;
  std::string name = (counts ? "the rate of " : "") + printable(name_in(named.channels, cause.channel, "c"));
  if (is_from_waveform(named, cause)) {
    name = named.waveforms->words(cause.channel, frequency_of(named, cause));
    if (std::string words = describe_ratio(named, cause, name); !words.empty()) return words;
  }
  std::string phrase = name + " " + symptom_phrase(named, cause);
  const double observed = figure_of(named, cause, cause.observed_offset);
  const double expected = figure_of(named, cause, cause.expected_offset);
  // A short event from a device has readings for its first cause only.
  if (std::isnan(observed)) return phrase;
  // Enough digits to show the difference.
  const double apart = std::log10(std::abs(observed) / std::abs(observed - expected));
  const int digits = apart > 2 && apart < 12 ? 2 + static_cast<int>(apart) + 1 : 4;
  const auto shown = [digits](double x) { return to_digits(x, digits); };
  if (named.event.kind == EventKind::drift) {
    return fmt::format("{} has drifted {} from {} to {}", name, cause.direction > 0 ? "up" : "down",
                       shown(expected), shown(observed));
  }
  if (named.event.kind == EventKind::alive)
    return fmt::format("{} had always read {}, and now reads {}", name, shown(expected), shown(observed));
  switch (cause.symptom) {
    case Symptom::wear:
      return fmt::format("{} from {} to {}", phrase, shown(expected), shown(observed));
    case Symptom::stuck:
      return fmt::format("{} at {}", phrase, shown(observed));
    case Symptom::idle:
    case Symptom::running:
      return fmt::format("{} for {}; it usually {} after {}", phrase, spell_words(named, observed),
                         cause.symptom == Symptom::idle ? "runs again" : "stops",
                         spell_words(named, expected));
    case Symptom::quiet:
      return fmt::format("{}: by {} a sample, and usually by {}", phrase, shown(observed), shown(expected));
    default:
      return fmt::format("{}: {}{}, expected about {}", phrase, shown(observed), counts ? " a sample" : "",
                         shown(expected));
  }
}

/// Adds what the front end knows.
void add_window(NamedEvent& named, const Detector& detector) {
  const Window& window = *detector.window();
  Event& event = named.event;
  event.row = window.last_row;
  named.waveforms = window.waveforms;
  if (event.episode != 0) named.finding = detector.finding();
  if (detector.found()) {
    const std::uint16_t channel = detector.finding().channel;
    named.finding = detector.finding();
    event.kind = EventKind::none;
    event.episode = detector.monitor().episodes();
    event.cause_count = 1;
    event.cause_slots[0] = {channel,
                            Symptom::level,
                            1,
                            1,
                            0,
                            window.analyser->sample()[channel],
                            detector.monitor().usual(channel)};
  }
  // A closing event has the causes of its peak, whose frequencies are gone.
  for (std::size_t i = 0; i < event.cause_count && event.kind != EventKind::close; ++i)
    named.frequencies[i] = window.analyser->frequency(event.cause_slots[i].channel);
}

}  // namespace

double shortest(float x) { return std::strtod(fmt::format("{}", x).c_str(), nullptr); }

std::string class_name(std::span<const std::string> classes, const Label& label) {
  return label.id < 0 ? "unknown" : name_in(classes, static_cast<std::size_t>(label.id), "class");
}

NamedEvent last_event(const Detector& detector, std::string_view stream) {
  const Monitor& monitor = detector.monitor();
  NamedEvent named{monitor.event(),
                   detector.channels(),
                   {},
                   stream,
                   detector.last_time(),
                   {},
                   detector.sample_period(),
                   {}};
  if (detector.window() != nullptr) add_window(named, detector);
  // The calibration begins part of the way through warm-up.
  named.samples_seen = std::max(monitor.calibration_samples(),
                                detector.model() ? 0
                                                 : static_cast<std::uint32_t>(std::min<std::uint64_t>(
                                                       monitor.rows() - 1, Monitor::warm_up_samples)));
  if (detector.model()) named.classes = detector.model()->classes;
  if (named.event.kind == EventKind::close) named.opened = detector.episode_time();
  for (std::size_t age = monitor.shape().history; named.event.kind == EventKind::open && age-- > 0;) {
    const std::span<const float> sample = monitor.recent_sample(age);
    if (sample.empty()) continue;
    std::vector<double>& values = named.before.emplace_back();
    for (std::size_t c = 0; c < sample.size(); ++c)
      values.push_back(double{monitor.origins()[c]} + sample[c]);
  }
  named.origins = monitor.origins();
  named.wall_time = detector.wall_time();
  for (std::size_t i = 0; i < named.event.cause_count; ++i)
    named.forms[i] = monitor.form(named.event.cause_slots[i].channel);
  return named;
}

std::string finding_words(const NamedEvent& named) {
  const auto& [channel, frequency, ratio] = named.finding;
  if (!named.finding) return "";
  return fmt::format("{} is {} its usual level", named.waveforms->words(channel, frequency),
                     times_words(ratio));
}

Json to_json(const NamedEvent& named) {
  const Event& event = named.event;
  Json json{{"event",
             event.kind == EventKind::none && named.finding ? "finding" : word_for(kind_words, event.kind)}};
  if (!named.stream.empty()) json["stream"] = named.stream;
  json["episode"] = event.episode;
  json["row"] = event.row;
  json["time"] = time_json(named.time);
  json["rarity"] = rounded(event.rarity, 100);
  if (event.episode != 0) json["return_period"] = how_rare(named, event.rarity);
  if (event.kind == EventKind::close) {
    json["opened"] = time_json(named.opened);
    json["length"] = event.length;
    json["ending"] = word_for(ending_words, event.ending);
  }
  if (event.label.id != Label::none) {
    json["class"] = class_name(named.classes, event.label);
    json["confidence"] = rounded(event.label.confidence, 1000);
  }
  if (const waveform::Finding& finding = named.finding) {
    json["finding"] = {{"name", named.channels[finding.channel]},
                       {"frequency", rounded(finding.frequency, 10)},
                       {"ratio", to_digits(finding.ratio, 3)},
                       {"text", finding_words(named)}};
  }
  Json channels = Json::array();
  for (const Cause& cause : event.causes()) {
    Json channel{{"name", name_in(named.channels, cause.channel, "c")},
                 {"symptom", word_for(symptom_words, cause.symptom)},
                 {"direction", cause.direction > 0   ? "high"
                               : cause.direction < 0 ? "low"
                                                     : "none"},
                 {"observed", figure_of(named, cause, cause.observed_offset)},
                 {"expected", figure_of(named, cause, cause.expected_offset)},
                 {"share", rounded(cause.share, 100)}};
    if (form_of(named, cause).kind() == Form::Kind::counter) channel["watched_by"] = "rate";
    if (frequency_of(named, cause) > 0) channel["frequency"] = rounded(frequency_of(named, cause), 10);
    const float origin = cause.channel < named.origins.size() ? named.origins[cause.channel] : 0;
    for (const std::vector<double>& sample : named.before) {
      channel["before"].push_back(
          reading_of(named, cause, origin, static_cast<float>(sample.at(cause.channel) - origin)));
    }
    channels.push_back(std::move(channel));
  }
  json["channels"] = std::move(channels);
  return json;
}

std::string json_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string to_text(const NamedEvent& named) {
  const Event& event = named.event;
  std::string text = named.time ? fmt::format("{} (row {})", to_string(named.time), event.row)
                                : fmt::format("row {}", event.row);
  if (!named.stream.empty()) text += fmt::format(" [{}]", printable(named.stream));
  std::string words = chance_words(named, event.rarity);
  if (!is_lasting_fault(event)) words += fmt::format(" (rarity {:.1f})", event.rarity);
  switch (event.kind) {
    case EventKind::none:
      if (named.finding) return text + fmt::format("  alarm {}: {}", event.episode, finding_words(named));
      break;
    case EventKind::open:
      text += fmt::format("  ALARM {}: {}", event.episode, words);
      break;
    case EventKind::close: {
      constexpr std::array endings{"over", "back to normal", "accepted as the new normal", "acknowledged"};
      const double seconds = named.time && named.opened ? seconds_between(named.opened, named.time) : 0;
      text += fmt::format("  alarm {} ended after {} {}{}{}: {}", event.episode, event.length,
                          named.waveforms != nullptr ? "window" : "sample", event.length == 1 ? "" : "s",
                          seconds > 0 ? fmt::format(" ({})", describe_duration(seconds)) : "",
                          word_for(endings, event.ending));
      if (!is_lasting_fault(event)) text += ". At its peak, " + words;
      break;
    }
    case EventKind::drift:
      text += "  slow drift, which is not enough for an alarm";
      break;
    case EventKind::stale:
      text += "  the model is stale: recent extremes lie in directions that it does not know; fit it again";
      break;
    case EventKind::routine:
      text += "  this has come and gone so often that it is taken as routine, and raises no more alarms";
      break;
    case EventKind::alive:
      text += "  a channel has come alive, and is warming up";
      break;
    default:
      text += "  warmed up, and watching";
  }
  // A single sample's causes were given when it opened.
  if (event.kind == EventKind::close && event.length == 1) return text;
  if (event.label.id != Label::none) {
    text += fmt::format("\n    class: {}", printable(class_name(named.classes, event.label)));
    if (event.label.id >= 0) text += fmt::format(" ({:.0f}% sure)", 100 * event.label.confidence);
  }
  if (named.finding) text += "\n    " + finding_words(named);
  for (const Cause& cause : event.causes()) text += "\n    " + describe_cause(named, cause);
  return text;
}

std::string how_rare(const NamedEvent& named, double rarity) {
  if (is_lasting_fault(named.event)) return "a lasting fault";
  if (!is_beyond_history(named, rarity)) return return_period(rarity, named.sample_period);
  if (named.samples_seen == 0) return "far beyond anything in its history";
  return fmt::format("far beyond anything in {} of history",
                     named.sample_period > 0
                         ? describe_duration(named.samples_seen * named.sample_period)
                         : fmt::format("{} samples", fmt::group_digits(named.samples_seen)));
}

std::string chance_words(const NamedEvent& named, double rarity) {
  const bool by_chance = !is_lasting_fault(named.event) && !is_beyond_history(named, rarity);
  return (by_chance ? "by chance, " : "") + how_rare(named, rarity);
}

double rounded_health(float health) { return rounded(health, 10); }

std::string return_period(double rarity, double sample_period) {
  const double samples = std::pow(10, rarity);
  if (sample_period > 0) {
    const double seconds = samples * sample_period;
    if (seconds > 1000 * 365.25 * 86400) return "less than once in 1,000 years";
    const std::string duration = describe_duration(seconds);
    if (!duration.starts_with("1 ")) return "about once in " + duration;
    return (duration == "1 hour" ? "about once an" : "about once a") + duration.substr(1);
  }
  if (samples > 1e12) return "less than once in a trillion samples";
  const double unit = std::pow(10, std::max(0., std::floor(rarity) - 1));
  const auto count = static_cast<std::uint64_t>(std::round(samples / unit) * unit);
  return fmt::format("about once in {} samples", fmt::group_digits(count));
}

std::string describe_rate(double rate, double sample_period, double samples) {
  const double rarity = -std::log10(rate);
  std::string text = "Expect a false alarm " + return_period(rarity, sample_period);
  if (sample_period > 0) text += fmt::format(" ({})", return_period(rarity, 0));
  text += '.';
  if (rate * samples < 0.1)
    text += " That is extrapolated, and may be several times off until more has been seen.";
  return text;
}

}  // namespace tailwatch::detector
