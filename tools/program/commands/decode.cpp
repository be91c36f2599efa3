#include <fmt/format.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <boost/beast/core/detail/base64.hpp>
#include <cstring>
#include <fstream>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "tailwatch/detector/event_text.hpp"
#include "tailwatch/wire/events.hpp"

namespace tailwatch::commands {
namespace {

struct DecodeOptions {
  std::string input;
  std::string model;
  bool base64 = false;
  bool json = false;
};

/// Far above the longest event in spaced hexadecimal.
constexpr std::size_t max_event_line = 4096;

std::optional<std::string> event_bytes(std::string text, bool base64) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == ':'; });
  if (!base64) {
    try {
      return boost::algorithm::unhex(text);
    } catch (const boost::algorithm::hex_decode_error&) {
      return std::nullopt;
    }
  }
  std::string bytes(text.size(), '\0');
  const auto [written, read] = boost::beast::detail::base64::decode(bytes.data(), text.data(), text.size());
  if (text.find_first_not_of('=', read) != std::string::npos) return std::nullopt;
  return bytes.substr(0, written);
}

/// Why the event cannot be shown under the model's names; empty if it can.
std::string event_problem(std::string_view bytes, const wire::ModelFile& model,
                          wire::ReceivedEvent& received) {
  const Status status = wire::decode_event(std::as_bytes(std::span(bytes)), received);
  if (status != Status::ok) return describe(status);
  if (model.id == 0) return "";
  bool fits = received.model_id == 0 || received.model_id == model.id;
  for (const Cause& cause : received.event.causes()) fits = fits && cause.channel < model.channels.size();
  return fits && received.event.label.id < std::ssize(model.classes) ? "" : describe(Status::mismatch);
}

void run_decode(const DecodeOptions& options) {
  const wire::ModelFile model = options.model.empty() ? wire::ModelFile{} : wire::read_model(options.model);
  const std::string name = options.input == "-" ? "standard input" : options.input;
  std::ifstream file;
  if (options.input != "-") file.open(options.input, std::ios::binary);
  std::istream& input = options.input == "-" ? std::cin : file;
  const int first = input.peek();
  if (input.fail()) throw DataError(fmt::format("cannot read {}: {}", name, std::strerror(errno)));

  const auto waveforms = detector::Waveforms::of(model);
  cli::Output output;
  const auto show = [&](std::string_view bytes) {
    wire::ReceivedEvent received;
    std::string problem = event_problem(bytes, model, received);
    if (!problem.empty()) return problem;
    detector::NamedEvent named;
    named.event = received.event;
    named.channels = model.channels;
    named.classes = model.classes;
    named.sample_period = model.sample_period;
    named.waveforms = waveforms.get();
    const bool json = options.json || !cli::Output::is_terminal();
    std::string text = json ? detector::json_line(detector::to_json(named)) : detector::to_text(named);
    if (!text.ends_with('\n')) text += '\n';
    output.write(text);
    output.flush();
    return problem;
  };

  std::array<char, max_event_line> line{};
  const std::array first_byte{static_cast<std::byte>(first)};
  if (wire::looks_like_event(first_byte) ||
      (options.input != "-" && wire::file_kind(name) != wire::FileKind::other)) {
    input.read(line.data(), line.size());
    const std::string problem = show({line.data(), static_cast<std::size_t>(input.gcount())});
    if (!problem.empty()) throw DataError(name + " " + problem);
    return;
  }
  std::size_t number = 0;
  std::size_t refused = 0;
  while (input.getline(line.data(), line.size())) {
    ++number;
    const auto bytes = event_bytes(line.data(), options.base64);
    if (bytes && bytes->empty()) continue;
    const std::string problem = bytes            ? show(*bytes)
                                : options.base64 ? "is not base64"
                                                 : "is not hexadecimal; for base64, pass --base64";
    if (problem.empty()) continue;
    cli::tell(fmt::format("{}, line {}: the event {}", name, number, problem));
    ++refused;
  }
  if (!input.eof()) throw DataError(fmt::format("{}, line {} is too long to be an event", name, number + 1));
  if (refused > 0) throw DataError(fmt::format("{} of {} lines could not be decoded", refused, number));
}

}  // namespace

cli::Command decode() {
  const auto options = std::make_shared<DecodeOptions>();
  return {"decode",
          "Show the events that a device encoded",
          "  tailwatch decode radio.log --model pump.twm\n"
          "  tailwatch decode - --base64 < uplinks.txt\n",
          {{"INPUT", &options->input, "FILE",
            "One event in hexadecimal on each line, or one event's bytes; - for standard input", true},
           {"--model", &options->model, "FILE", "The device's model, which names channels and classes"},
           {"--base64", &options->base64, "", "Lines are base64, as LoRaWAN servers give them"},
           {"--json", &options->json, "", "JSON Lines, even on a terminal"}},
          [options] { run_decode(*options); }};
}

}  // namespace tailwatch::commands
