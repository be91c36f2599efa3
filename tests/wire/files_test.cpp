#include <doctest/doctest.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "samples.hpp"
#include "tailwatch/wire/file_lock.hpp"

using namespace tailwatch;
using namespace tailwatch::wire;
using namespace tailwatch::test;
namespace fs = std::filesystem;

namespace {

struct ScratchFolder {
  ScratchFolder() { fs::create_directory(folder); }
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }
  [[nodiscard]] auto entries() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder = fs::temp_directory_path() / ("tailwatch-" + std::to_string(std::random_device{}()));
  fs::path path = folder / "pump.tws";
};

Bytes state_of_size(std::size_t size) { return encode(StateFile{1, Shape{1}, Bytes(size), {}, {}, {}}); }

}  // namespace

TEST_CASE_FIXTURE(ScratchFolder, "replacing a file keeps its permissions and the link to it") {
  const fs::path link = folder / "link";
  fs::create_symlink("pump.tws", link);
  replace_file(link, state_of_size(4));
  const auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(path, mode);
  replace_file(link, state_of_size(8));
  CHECK(fs::is_symlink(link));
  CHECK(fs::status(path).permissions() == mode);
  CHECK(read_state(path).sections.size() == 8);
  CHECK(file_kind(link) == FileKind::state);
  CHECK(entries() == 2);
}

TEST_CASE_FIXTURE(ScratchFolder, "a write that runs out of room leaves the old file and nothing else") {
  replace_file(path, state_of_size(4));
  rlimit before{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &before) == 0);
  const rlimit small{1000, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  REQUIRE(setrlimit(RLIMIT_FSIZE, &small) == 0);
  const std::string error = error_of([&] { replace_file(path, state_of_size(5000)); });
  setrlimit(RLIMIT_FSIZE, &before);
  CHECK(error == "cannot write " + path.string() + ": File too large");
  CHECK(read_state(path).sections.size() == 4);
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(ScratchFolder, "a table, a folder or a missing file is none of ours") {
  CHECK(file_kind(path) == FileKind::other);
  CHECK(error_of([&] { read_model(path); }).ends_with("No such file or directory"));
  CHECK(error_of([&] { read_model(folder); }).ends_with("Is a directory"));
  std::ofstream(path) << "\r";
  CHECK(file_kind(path) == FileKind::other);
  std::ofstream(path) << "a,b\n1,2\n";
  CHECK(file_kind(path) == FileKind::other);
}

TEST_CASE_FIXTURE(ScratchFolder, "a state file or folder has one holder at a time, through saves and links") {
  fs::create_symlink(path, folder / "link");
  const auto locking = [](const fs::path& what) { return error_of([&] { const FileLock second(what); }); };
  {
    const FileLock on_file(path);
    const FileLock on_folder(folder);
    replace_file(path, state_of_size(4));
    for (const fs::path& what : {path, folder / "link", folder}) {
      CHECK(locking(what).starts_with(what.string() + " is in use by another tailwatch process"));
    }
  }
  CHECK(locking(path) == "no error");
  CHECK(entries() == 2);
}
