#include "gateway/requests.hpp"

#include <fmt/format.h>

#include <chrono>
#include <fstream>
#include <random>
#include <thread>

#include "tailwatch/wire/files.hpp"

namespace tailwatch::gateway {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// A gateway looks once a second.
constexpr auto longest_wait = 5s;

std::string first_line(const fs::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

void write_text(const fs::path& path, const std::string& text) {
  wire::replace_file(path, std::as_bytes(std::span(text)));
}

}  // namespace

void request_acknowledgement(const fs::path& folder, const std::string& stream) {
  if (!fs::is_directory(folder / "requests"))
    throw DataError(fmt::format("{} is not the state folder of a running gateway", folder.string()));
  const fs::path request = folder / "requests" / fmt::format("{:08x}.acknowledge", std::random_device()());
  const fs::path answer = fs::path(request).replace_extension(".answer");
  // The gateway may run as another user, and must not see the request before it can read it.
  const fs::path draft = fs::path(request).replace_extension(".draft");
  write_text(draft, stream);
  fs::permissions(draft, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add);
  fs::rename(draft, request);
  for (auto waited = 0ms; !fs::exists(answer); waited += 20ms) {
    if (waited >= longest_wait && (fs::remove(request) || waited >= 2 * longest_wait))
      throw DataError(fmt::format("no gateway that runs on {} has answered", folder.string()));
    std::this_thread::sleep_for(20ms);
  }
  const std::string refusal = first_line(answer);
  fs::remove(answer);
  if (!refusal.empty()) throw DataError(refusal);
}

Requests::Requests(const fs::path& folder) : path_(folder / "requests") {
  fs::remove_all(path_);
  fs::create_directory(path_);
}

void Requests::serve(const std::function<std::string(const std::string&)>& acknowledge) const {
  std::error_code ignored;
  for (fs::path file : fs::directory_iterator(path_, ignored)) {
    if (file.extension() != ".acknowledge") continue;
    const std::string stream = first_line(file);
    if (fs::remove(file, ignored)) write_text(file.replace_extension(".answer"), acknowledge(stream));
  }
}

}  // namespace tailwatch::gateway
