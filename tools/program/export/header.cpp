#include "export/header.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <ranges>
#include <set>

#include "tailwatch/detector/waveforms.hpp"
#include "tailwatch/pipeline.hpp"
#include "tailwatch/wire/footprint.hpp"
#include "tailwatch/wire/host_monitor.hpp"

namespace tailwatch::exporting {
namespace {

struct NamedStage {
  const Stage* stage;
  const char* name;
};
constexpr std::array named_stages{
    NamedStage{&scorer_code, "scorer"}, NamedStage{&classifier_code, "classifier"},
    NamedStage{&regression_code, "regression"}, NamedStage{&encoder_code, "encoder"}};

std::string upper(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(c));
  return text;
}

/// A C string literal. Octal escapes have a fixed length, and an escaped `?` cannot start a trigraph.
std::string literal(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    quoted += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return quoted + '"';
}

/// A constant for the index of each name, and an array of the names.
std::string name_list(const std::vector<std::string>& names, const std::string& prefix, const char* noun) {
  if (names.empty()) return "";
  std::string indices;
  std::string literals;
  std::set<std::string> taken{""};
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string word = identifier_part(names[i]);
    while (!taken.insert(word).second) word += (word.empty() ? "" : "_") + std::to_string(i);
    indices += fmt::format("  {},\n", upper(fmt::format("{}_{}_{}", prefix, noun, word)));
    literals += fmt::format("    {},\n", literal(names[i]));
  }
  return fmt::format("enum {{\n{}}};\nTAILWATCH_CONSTANT char* const {}_{}_names[] = {{\n{}}};\n\n", indices,
                     prefix, noun, literals);
}

std::string table_words(const wire::ModelFile& model) {
  std::string text;
  std::size_t count = 0;
  for (const wire::Bytes& part : model.parts) {
    for (std::size_t at = 0; at < part.size(); at += 4) {
      std::uint32_t word = 0;
      std::memcpy(&word, &part[at], std::min<std::size_t>(4, part.size() - at));
      fmt::format_to(std::back_inserter(text), "{}0x{:08x},", count++ % 8 == 0 ? "\n    " : " ", word);
    }
  }
  return text;
}

/// The addresses of the code of the model's features, and how many they are.
std::pair<std::string, std::size_t> feature_list(FeatureSet features) {
  std::pair<std::string, std::size_t> list;
  for (const Listed& one : listed_features) {
    if (!has(features, one.id)) continue;
    list.first += fmt::format("\n    &tailwatch_{}_feature,", one.name);
    ++list.second;
  }
  return list;
}

constexpr const char* header_form =
    R"(// Written by `tailwatch export`, for C and C++. The model takes {flash} bytes of flash and {ram} of RAM.
#pragma once

#include <tailwatch.h>

#if TAILWATCH_FORMAT_VERSION != {version}
#error "this header is from another version of tailwatch: export the model again"
#endif

#define {P}_CHANNELS {channels}
#define {P}_CLASSES {classes}
#define {P}_MEMORY {memory}

// A sample holds the channels in this order.
{names}TAILWATCH_CONSTANT uint32_t {p}_tables[] = {{{words}
}};

TAILWATCH_CONSTANT tailwatch_feature* const {p}_features[] = {{{features}
}};

TAILWATCH_CONSTANT tailwatch_model {p}_data = {{
    {id:#x}, {names_crc:#x}, {shape}, {p}_features, {rate:a}F, {period:a}F, {p}_tables, {{{sizes}}}}};

typedef struct {{
  uint64_t words[{P}_MEMORY / 8];
}} {p}_memory;

/// C: makes `monitor` ready for tailwatch_push.
TAILWATCH_MUST_CHECK static inline tailwatch_status {p}_load(tailwatch_monitor* monitor, {p}_memory* memory) {{
  tailwatch_init(monitor, {P}_CHANNELS, memory, sizeof *memory);
{c_stages}  return tailwatch_load(monitor, &{p}_data);
}}

#ifdef __cplusplus
#include <tailwatch/exported.hpp>

/// C++: declare one, `load()` it and `push` to it.
using {p}_monitor = tailwatch::ExportedMonitor<{p}_data, {P}_CHANNELS, {P}_MEMORY{cpp_stages}>;
#endif
)";

constexpr const char* waveform_form = R"(
// It is a model of waveforms. A block holds its axes interleaved, in this order.
#define {P}_RATE {rate}
#define {P}_WINDOW {window}
#define {P}_AXES {axes}
#define {P}_SLOW_CHANNELS {slow}
#define {P}_WAVEFORM_MEMORY {memory}

{names}/// C: give one to tailwatch_waveform_open.
typedef struct {{
  uint64_t words[{P}_WAVEFORM_MEMORY / 8];
}} {p}_waveform_memory;

#ifdef __cplusplus
#include <tailwatch/waveform.hpp>

/// C++: declare one with the monitor, and `push` blocks to it.
using {p}_waveform = tailwatch::StaticWaveformInput<{P}_WAVEFORM_MEMORY>;
#endif
)";

std::string waveform_part(const wire::ModelFile& model, const std::string& prefix) {
  const auto waveforms = detector::Waveforms::of(model);
  if (!waveforms) return "";
  const waveform::Plan::Header& plan = waveforms->plan().header();
  const std::vector<std::string>& columns = waveforms->columns();
  const auto first_slow = columns.begin() + plan.axes;
  using fmt::arg;
  return fmt::format(fmt::runtime(waveform_form), arg("p", prefix), arg("P", upper(prefix)),
                     arg("rate", plan.rate), arg("window", plan.window), arg("axes", plan.axes),
                     arg("slow", plan.slow), arg("memory", wire::footprint(model).waveform_memory),
                     arg("names", name_list({columns.begin(), first_slow}, prefix, "axis") +
                                      name_list({first_slow, columns.end()}, prefix, "slow")));
}

}  // namespace

std::string identifier_part(std::string_view text) {
  std::string word;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 128 && std::isalnum(byte) != 0) {
      word += static_cast<char>(std::tolower(byte));
    } else if (!word.empty() && word.back() != '_') {
      word += '_';
    }
  }
  if (word.ends_with('_')) word.pop_back();
  return word;
}

std::string header(const wire::ModelFile& model, const std::string& prefix, const std::string& name) {
  const wire::HostMonitor loadable(model.view(), {}, name);
  const wire::Footprint cost = wire::footprint(model);

  std::string c_stages;
  std::string cpp_stages;
  for (const auto& [stage, word] : named_stages) {
    if (model.view()[stage->part].empty()) continue;
    c_stages += fmt::format("  tailwatch_enable_{}(monitor);\n", word);
    cpp_stages += fmt::format(", tailwatch::{}_code", word);
  }
  const auto sizes = model.parts | std::views::transform(std::ranges::size) | std::ranges::to<std::vector>();
  const auto& [channels, features, knots, reservoir, history] = model.shape;
  const auto [feature_code, feature_count] = feature_list(channels != 0 ? features : FeatureSet::levels);

  using fmt::arg;
  return fmt::format(
             fmt::runtime(header_form), arg("p", prefix), arg("P", upper(prefix)), arg("flash", cost.flash),
             arg("ram", cost.ram), arg("memory", cost.memory), arg("version", wire::format_version),
             arg("channels", model.channels.size()), arg("classes", model.classes.size()),
             arg("names",
                 name_list(model.channels, prefix, "channel") + name_list(model.classes, prefix, "class")),
             arg("words", table_words(model)), arg("id", model.id), arg("names_crc", model.names_crc),
             arg("shape", fmt::format("{}, {}, {}, {}, {}, {:#x}", channels, knots, reservoir, history,
                                      feature_count, static_cast<std::uint32_t>(features))),
             arg("features", feature_code), arg("rate", model.false_alarm_rate),
             arg("period", model.sample_period), arg("sizes", fmt::format("{}", fmt::join(sizes, ", "))),
             arg("c_stages", c_stages), arg("cpp_stages", cpp_stages)) +
         waveform_part(model, prefix);
}

}  // namespace tailwatch::exporting
