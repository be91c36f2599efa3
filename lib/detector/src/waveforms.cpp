#include "tailwatch/detector/waveforms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tailwatch/detector/event_text.hpp"
#include "tailwatch/detector/words.hpp"

namespace tailwatch::detector {

using waveform::Measure;

Waveforms::Waveforms(wire::Bytes table, std::vector<std::string> channels)
    : table_(std::move(table)), channels_(std::move(channels)) {
  if (plan_.open(table_) != Status::ok || plan_.channels() != channels_.size())
    throw DataError("the stored front end for waveforms is invalid");
  for (std::size_t c = 0; c < channels_.size(); c += measures(c) ? plan_.measures().size() : 1)
    columns_.push_back(measures(c) ? channels_[c].substr(0, channels_[c].rfind('.')) : channels_[c]);
}

std::shared_ptr<const Waveforms> Waveforms::of(const wire::ModelFile& model) {
  const Table table = model.view()[Part::waveform];
  if (table.empty()) return nullptr;
  return std::make_shared<const Waveforms>(wire::Bytes(std::from_range, table), model.channels);
}

std::string_view Waveforms::measure_name(std::size_t channel) const {
  return std::string_view(channels_[channel]).substr(channels_[channel].rfind('.') + 1);
}

double Waveforms::reading(std::size_t channel, double value) const {
  return measures(channel) ? std::pow(10, value / 20) : value;
}

std::string_view Waveforms::unit(std::size_t channel) const {
  return measure_name(channel) == "velocity" ? " mm/s" : "";
}

std::string Waveforms::words(std::size_t channel, double frequency) const {
  const Measure& measure = *plan_.measure_of(channel);
  std::string what(measure_name(channel));
  std::ranges::replace(what, '_', measure.is_line() ? '-' : ' ');
  if (frequency == 0 && measure.is_line()) frequency = measure.low * plan_.header().rpm / 60;
  const std::string at = frequency > 0 ? fmt::format(" ({:.0f} Hz)", frequency) : "";
  if (measure.kind == Measure::Kind::rms) {
    what = "RMS";
  } else if (!unit(channel).empty()) {
    what = "velocity RMS";
  } else if (measure.kind == Measure::Kind::band) {
    what = fmt::format("the band from {:.0f} to {:.0f} Hz", measure.low, measure.high);
  } else if (measure.kind == Measure::Kind::orders) {
    what = measure.high == 1
               ? "running speed" + at
               : fmt::format("the sum of harmonics {:g} to {:g} of running speed", measure.low, measure.high);
  } else if (measure.kind == Measure::Kind::envelope_order) {
    what += " frequency" + at;
  } else if (measure.kind == Measure::Kind::envelope_line) {
    what = "the envelope's strongest line" + at;
  }
  return printable(fmt::format("{}: {}", columns_[channel / plan_.measures().size()], what));
}

nlohmann::ordered_json Waveforms::describe() const {
  const waveform::Plan::Header& header = plan_.header();
  const auto first_slow = columns_.begin() + header.axes;
  nlohmann::ordered_json json{{"summary", summary()},
                              {"rate", shortest(header.rate)},
                              {"window", header.window},
                              {"hop", header.hop},
                              {"axes", std::vector(columns_.begin(), first_slow)}};
  if (header.slow != 0) json["slow"] = std::vector(first_slow, columns_.end());
  if (header.snapshot != 0) json["snapshot"] = header.snapshot;
  if (header.rpm > 0) json["rpm"] = shortest(header.rpm);
  if (header.speed < header.slow) json["rpm"] = first_slow[header.speed];
  for (std::size_t m = 0; m < header.measures; ++m) {
    json["measures"].push_back(measure_name(m));
    if (const Measure& measure = plan_.measures()[m]; measure.kind == Measure::Kind::envelope_order)
      json["orders"][measure_name(m)] = shortest(measure.low);
  }
  return json;
}

std::string Waveforms::summary() const {
  const waveform::Plan::Header& header = plan_.header();
  std::string text = fmt::format("{} waveform{} at {:g} Hz, in windows of {} samples ({})", header.axes,
                                 header.axes == 1 ? "" : "s", header.rate, header.window,
                                 describe_duration(1 / plan_.resolution()));
  if (header.hop != header.window) text += fmt::format(" that begin {} apart", header.hop);
  return text;
}

}  // namespace tailwatch::detector
