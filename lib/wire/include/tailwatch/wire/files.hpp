#pragma once

// Models and state as a host holds them. These functions allocate, and throw DataError.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tailwatch/model.hpp"
#include "tailwatch/wire/envelope.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::wire {

using Bytes = std::vector<std::byte>;

/// Something that `fit` chose or found, for `inspect` and reports to show.
struct Fact {
  std::string key;    ///< lower_snake_case.
  std::string value;  ///< JSON.
};

struct ModelFile {
  std::uint32_t id = 0;  ///< Encoding gives a model that has none an id, from what it has learnt.
  Shape shape{};         ///< No channels if the model has too many inputs for a monitor.
  float false_alarm_rate = 0;
  float sample_period = 0;
  std::array<Bytes, part_count> parts;
  std::vector<std::string> channels;
  std::vector<std::string> classes;
  std::string target;
  std::uint64_t rows = 0;  ///< How many it was fitted on.
  std::vector<Fact> facts;
  std::vector<std::int16_t> spectra;  ///< Of healthy waveforms, as `MeanSpectra::levels`.
  std::uint32_t names_crc = 0;        ///< Set by decoding.

  Bytes& operator[](Part part) { return parts[static_cast<std::size_t>(part)]; }
  [[nodiscard]] Model view() const {
    Model model{id, shape, false_alarm_rate, sample_period, {}, names_crc};
    for (std::size_t i = 0; i < part_count; ++i) model.parts[i] = parts[i];
    return model;
  }
};

/// What a host knows of a stream's clock. Times are nanoseconds since 1970. A device's state has none of it.
struct ClockState {
  /// Of the intervals between samples, in seconds.
  struct Spacing {
    double period = 0;  ///< The mean when it last moved by enough to matter.
    double mean = 0;
    double longest = 0;
    std::uint32_t count = 0;    ///< That the mean rests on.
    std::uint32_t repeats = 0;  ///< Samples since the time last changed.
    std::int32_t run = 0;       ///< Intervals in a row far over the mean; negative if under it.

    friend bool operator==(const Spacing&, const Spacing&) = default;
  };

  std::optional<std::int64_t> last_time = {};
  std::optional<std::int64_t> episode_time = {};  ///< When the open episode began.
  Spacing spacing = {};
};

struct StateFile {
  std::uint32_t model_id = 0;
  Shape shape{};
  Bytes sections;                     ///< `Monitor::state()`.
  std::vector<std::string> channels;  ///< Empty if a device saved it.
  std::string stream;                 ///< Its name, where one program watches many.
  ClockState clock;
  std::string notes = {};      ///< Any bytes that the saving program keeps with the state.
  Bytes waveform = {};         ///< As a model's `Part::waveform`, if a host saved it from waveforms.
  std::uint64_t raw_rows = 0;  ///< Of those waveforms.
};

Bytes encode(const ModelFile& model);
Bytes encode(const StateFile& state);
/// `name` is what an error calls the bytes. Those of an earlier format are migrated.
ModelFile decode_model(std::span<const std::byte> bytes, const std::string& name);
StateFile decode_state(std::span<const std::byte> bytes, const std::string& name);

ModelFile read_model(const std::filesystem::path& path);
StateFile read_state(const std::filesystem::path& path);

/// Judged by the first bytes of a regular file; anything else is `other`, and is not read.
/// Throws if the file is tailwatch's but its header is damaged, cut or newer.
FileKind file_kind(const std::filesystem::path& path);

/// Replaces a file atomically and durably: after a crash it is whole, old or new. A symbolic link is
/// followed, and the old file's owner and permissions are kept.
void replace_file(const std::filesystem::path& path, std::span<const std::byte> bytes);

}  // namespace tailwatch::wire
