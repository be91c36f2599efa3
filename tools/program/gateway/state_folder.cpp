#include "gateway/state_folder.hpp"

#include <fmt/format.h>

#include <fstream>
#include <random>

#include "gateway/file.hpp"
#include "gateway/names.hpp"

namespace tailwatch::gateway {
namespace {

namespace fs = std::filesystem;

// Beyond this many files, one flush of the whole file system is quicker than a flush of each.
constexpr std::size_t most_single_syncs = 64;
constexpr std::uint64_t reserve_bytes = 4U << 20;
constexpr std::uint64_t reserve_step = 1U << 17;

fs::path made_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    throw DataError(fmt::format("cannot make the state folder {}: {}", path.string(), error.message()));
  return fs::canonical(path);
}

std::vector<std::string> lines_in(const fs::path& path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

void write_lines(const fs::path& path, const std::vector<std::string>& lines) {
  const std::string text = fmt::format("{}\n", fmt::join(lines, "\n"));
  wire::replace_file(path, std::as_bytes(std::span(text)));
}

std::vector<fs::path> files_in(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

}  // namespace

StateFolder::StateFolder(const fs::path& path) : path_(made_folder(path)), lock_(path_) {
  fs::create_directory(path_ / "streams");
  fs::create_directory(path_ / "staged");
  discard_staged();
  if (!fs::exists(path_ / "identity")) {
    std::random_device random;
    write_lines(path_ / "identity", {fmt::format("{:08x}{:08x}", random(), random())});
  }
}

std::string StateFolder::gateway_name() const {
  const std::string place = fmt::format("{} {} {}", fmt::join(lines_in(path_ / "identity"), ""),
                                        fmt::join(lines_in("/etc/machine-id"), ""), path_.string());
  // Every broker must take a client id of up to 23 letters and digits.
  return fmt::format("tailwatch{:012x}", stable_hash(place) >> 16);
}

void StateFolder::load(const std::function<void(const wire::StateFile&, const std::string&)>& adopt,
                       Tally& tally) const {
  for (const fs::path& file : files_in(path_ / "streams")) {
    if (file.extension() != ".tws") continue;
    // Wrong permissions say nothing about the content, and starting without it would overwrite it.
    if (!std::ifstream(file))
      throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
    try {
      const wire::StateFile state = wire::read_state(file);
      if (file.filename() != state_file_name(state.stream))
        throw DataError("it is not named after its stream");
      adopt(state, file);
    } catch (const DataError& error) {
      const fs::path aside = fs::path(file) += ".refused";
      std::error_code ignored;
      fs::rename(file, aside, ignored);
      tally.fault(Fault::state, fmt::format("set aside {}: {}", aside.string(), error.what()));
    }
  }
}

void StateFolder::stage(const std::vector<wire::StateFile>& states) const {
  for (const wire::StateFile& state : states) {
    const wire::Bytes bytes = wire::encode(state);
    File::create(path_ / "staged" / state_file_name(state.stream))
        .append({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
}

void StateFolder::publish(const std::vector<std::string>& forgotten) const {
  const fs::path streams = path_ / "streams";
  const std::vector<fs::path> staged = files_in(path_ / "staged");
  if (staged.size() > most_single_syncs) {
    File::open(streams).sync_file_system();
  } else {
    for (const fs::path& file : staged) File::open(file).sync();
  }
  for (const std::string& stream : forgotten) fs::remove(streams / state_file_name(stream));
  for (const fs::path& file : staged) fs::rename(file, streams / file.filename());
  File::open(streams).sync();
}

void StateFolder::discard_staged() const {
  // This follows a failure that has been reported, and the next checkpoint writes the same files again.
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path_ / "staged", ignored)) fs::remove(entry, ignored);
}

void StateFolder::hold_reserve() const {
  std::error_code absent;
  if (fs::file_size(path_ / "reserve", absent) == reserve_bytes) return;
  try {
    const File file = File::create(path_ / "reserve");
    for (std::uint64_t bytes = reserve_step; bytes <= reserve_bytes; bytes += reserve_step)
      file.allocate(bytes);
  } catch (const std::system_error&) {
    // Ignored: the next write that needs the space reports its lack.
  }
}

void StateFolder::release_reserve() const {
  std::error_code ignored;
  fs::remove(path_ / "reserve", ignored);
}

std::vector<std::string> StateFolder::read_subscriptions() const { return lines_in(path_ / "subscriptions"); }

void StateFolder::write_subscriptions(const std::vector<std::string>& filters) const {
  write_lines(path_ / "subscriptions", filters);
}

}  // namespace tailwatch::gateway
