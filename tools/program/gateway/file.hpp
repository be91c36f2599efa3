#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace tailwatch::gateway {

/// An open file or folder, for writes that are made durable many at a time. Calls throw std::system_error.
class File {
 public:
  /// An empty file that only its owner can read.
  static File create(const std::filesystem::path& path);
  static File open(const std::filesystem::path& path);
  ~File();
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;

  /// Adds all the bytes or, if it throws, none.
  void append(std::string_view bytes);
  /// Claims disk space up to that size.
  void allocate(std::uint64_t bytes) const;
  [[nodiscard]] std::uint64_t size() const { return size_; }
  void sync() const;
  /// Makes every file of the file system durable, in one flush of the disk.
  void sync_file_system() const;

 private:
  File(const std::filesystem::path& path, int flags);
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  int descriptor_;
  std::uint64_t size_ = 0;  ///< What `append` has added.
};

}  // namespace tailwatch::gateway
