#include "tailwatch/wire/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "descriptor.hpp"

namespace tailwatch::wire {

FileLock::FileLock(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) {
    const auto target = std::filesystem::absolute(follow_links(path));
    marker_ = target.parent_path() / ("." + target.filename().string() + ".lock");
  }
  while (descriptor_ < 0) {
    Descriptor file(marker_.empty()
                        ? ::open(path.c_str(), O_RDONLY | O_CLOEXEC)
                        : ::open(marker_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    if (!file) fail_system("write", path);
    if (::flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) fail_system("lock", path);
      throw DataError(
          path.string() +
          " is in use by another tailwatch process; stop that one, or give this one its own state");
    }
    // The last holder may have removed the marker between the two calls above.
    struct stat held{};
    if (::fstat(file.get(), &held) != 0) fail_system("lock", path);
    if (held.st_nlink > 0 || marker_.empty()) descriptor_ = file.release();
  }
}

FileLock::~FileLock() {
  if (!marker_.empty()) ::unlink(marker_.c_str());
  ::close(descriptor_);
}

}  // namespace tailwatch::wire
