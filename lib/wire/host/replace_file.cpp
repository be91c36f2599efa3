#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <random>

#include "descriptor.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::wire {
namespace {

bool write_all(const Descriptor& file, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

/// Only root can give a file away, and some file systems have no owners or modes, so this does what it can.
void copy_access(const struct stat& from, const Descriptor& to) {
  const bool same_group = ::fchown(to.get(), from.st_uid, from.st_gid) == 0 ||
                          ::fchown(to.get(), static_cast<uid_t>(-1), from.st_gid) == 0;
  ::fchmod(to.get(), from.st_mode & (same_group ? 0777U : 0707U));
}

/// While it lives, a signal to stop waits, and so cannot leave a draft behind.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

void replace_file(const std::filesystem::path& path, std::span<const std::byte> bytes) {
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    // A pipe or a device is written to, never replaced.
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file || !write_all(file, bytes)) fail_system("write", path);
    return;
  }
  if (exists && ::access(path.c_str(), W_OK) != 0) fail_system("write", path);

  const auto target = follow_links(path);
  const auto folder = target.has_parent_path() ? target.parent_path() : ".";
  const auto draft = folder / (".tailwatch-" + std::to_string(std::random_device{}()) + ".tmp");
  const HeldSignals held;
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666));
  if (!file) fail_system("write", path);
  if (exists) copy_access(old, file);
  if (!write_all(file, bytes) || ::fsync(file.get()) != 0 || ::rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    ::unlink(draft.c_str());
    fail_system("write", path, error);
  }
  const Descriptor parent(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (parent && ::fsync(parent.get()) != 0 && errno != EINVAL) fail_system("write", path);
}

}  // namespace tailwatch::wire
