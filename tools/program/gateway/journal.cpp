#include "gateway/journal.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>

#include "gateway/clock.hpp"

namespace tailwatch::gateway {
namespace {

// A journal never leaves its machine, so numbers are in that machine's byte order.
struct FrameHead {
  std::uint32_t size;
  std::uint32_t checksum;
};

struct RecordHead {
  std::uint64_t number;
  std::int64_t stamp;
  std::uint32_t payload_size;
  std::uint16_t topic_size;
  std::uint16_t id;
};

constexpr double seconds_between_syncs = 0.1;
constexpr std::uint32_t largest_frame = 1U << 28;
constexpr std::uint32_t journal_version =
    1;  ///< Seeds the checksum, so that another layout is never misread.

std::uint32_t frame_checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(journal_version, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

void visit_frame(std::string_view frame, const std::function<void(const Record&)>& visit) {
  while (frame.size() > sizeof(RecordHead)) {
    RecordHead head{};
    std::memcpy(&head, frame.data() + 1, sizeof head);
    const auto kind = static_cast<Record::Kind>(frame[0]);
    frame.remove_prefix(1 + sizeof head);
    if (std::uint64_t{head.topic_size} + 1 + head.payload_size > frame.size() || frame[head.topic_size] != 0)
      return;
    visit({kind, head.id, head.number, head.stamp, frame.substr(0, head.topic_size),
           frame.substr(head.topic_size + 1U, head.payload_size)});
    frame.remove_prefix(head.topic_size + 1U + head.payload_size);
  }
}

}  // namespace

void read_journal_file(std::istream& file, const std::function<void(const Record&)>& visit) {
  std::string frame;
  for (FrameHead head{};
       file.read(reinterpret_cast<char*>(&head), sizeof head) && head.size <= largest_frame;) {
    frame.resize(head.size);
    if (!file.read(frame.data(), head.size) || frame_checksum(frame) != head.checksum) return;
    visit_frame(frame, visit);
  }
}

Journal::Journal(std::filesystem::path folder, Tally& tally) : folder_(std::move(folder)), tally_(tally) {
  std::filesystem::create_directories(folder_);
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    std::uint64_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (entry.path() != path_of(number)) continue;
    older_.push_back(number);
    older_size_ += entry.file_size();
    newest_ = std::max(newest_, number);
  }
  std::ranges::sort(older_);
}

std::filesystem::path Journal::path_of(std::uint64_t number) const {
  return folder_ / fmt::format("{:010}.journal", number);
}

void Journal::read(const std::function<void(const Record&)>& visit) const {
  for (const std::uint64_t number : older_) {
    std::ifstream file(path_of(number), std::ios::binary);
    if (!file)
      throw std::system_error(errno, std::generic_category(), "cannot read " + path_of(number).string());
    read_journal_file(file, visit);
  }
}

void Journal::add(const Record& record) {
  if (record.kind == Record::Kind::message && size() > largest) return;
  const RecordHead head{record.number, record.stamp, static_cast<std::uint32_t>(record.payload.size()),
                        static_cast<std::uint16_t>(record.topic.size()), record.id};
  if (frame_.empty()) frame_.resize(sizeof(FrameHead));
  frame_ += static_cast<char>(record.kind);
  frame_.append(reinterpret_cast<const char*>(&head), sizeof head);
  frame_ += record.topic;
  frame_ += '\0';
  frame_ += record.payload;
  needs_sync_ =
      needs_sync_ || record.kind == Record::Kind::outgoing || record.kind == Record::Kind::acknowledged;
}

void Journal::write_frame(File& file) {
  if (frame_.empty()) return;
  const std::string_view records = std::string_view(frame_).substr(sizeof(FrameHead));
  const FrameHead head{static_cast<std::uint32_t>(records.size()), frame_checksum(records)};
  std::memcpy(frame_.data(), &head, sizeof head);
  file.append(frame_);
}

void Journal::commit() {
  try {
    if (file_) write_frame(*file_);
    sync_in_background();
  } catch (const std::system_error& error) {
    has_gaps_ = true;
    tally_.fault(Fault::disk, fmt::format("{}; watching goes on in memory", error.what()));
  }
  frame_.clear();
}

void Journal::sync_in_background() {
  if (syncing_.valid()) {
    if (syncing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    syncing_.get();
  }
  if (!needs_sync_ || !file_ || steady_seconds() < next_sync_) return;
  next_sync_ = steady_seconds() + seconds_between_syncs;
  needs_sync_ = false;
  syncing_ = std::async(std::launch::async, [file = file_, folder = folder_] {
    file->sync();
    File::open(folder).sync();
  });
}

void Journal::begin_file(const std::function<void()>& carry_over) {
  commit();
  const std::filesystem::path path = path_of(newest_ + 1);
  auto file = std::make_shared<File>(File::create(path));
  try {
    carry_over();
    write_frame(*file);
  } catch (const std::system_error&) {
    frame_.clear();
    std::filesystem::remove(path);
    throw;
  }
  frame_ = std::string();
  if (file_) {
    older_.push_back(newest_);
    older_size_ += file_->size();
  }
  ++newest_;
  file_ = std::move(file);
  has_gaps_ = false;
}

std::function<void()> Journal::once_durable(std::function<void()> save) const {
  return [file = file_, folder = folder_, save = std::move(save)] {
    file->sync();
    File::open(folder).sync();
    save();
  };
}

std::function<void()> Journal::retire_older(std::function<void()> save) const {
  std::vector<std::filesystem::path> paths;
  paths.reserve(older_.size());
  for (const std::uint64_t number : older_) paths.push_back(path_of(number));
  return once_durable([paths = std::move(paths), save = std::move(save)] {
    save();
    for (const auto& path : paths) std::filesystem::remove(path);
  });
}

void Journal::forget_older() {
  older_.clear();
  older_size_ = 0;
}

}  // namespace tailwatch::gateway
