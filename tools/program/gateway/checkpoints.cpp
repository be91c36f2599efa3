#include "gateway/checkpoints.hpp"

#include <algorithm>
#include <utility>

#include "cli/console.hpp"
#include "gateway/clock.hpp"

namespace tailwatch::gateway {
namespace {

constexpr std::size_t bytes_per_job = 1U << 20;
constexpr double seconds_after_failure = 10;

}  // namespace

Checkpoints::Checkpoints(Streams& streams, Journal& journal, const StateFolder& folder, Tally& tally,
                         double interval, std::function<void()> carry_over)
    : streams_(streams),
      journal_(journal),
      folder_(folder),
      tally_(tally),
      interval_(interval),
      carry_over_(std::move(carry_over)) {}

void Checkpoints::step(double now) {
  const bool wanted =
      now >= due_ || (now >= rested_ && (journal_.size() > Journal::largest / 2 || journal_.has_gaps()));
  if (running() ? job_.wait_for(std::chrono::seconds(0)) == std::future_status::ready : wanted) advance(now);
}

bool Checkpoints::save_all() {
  journal_.commit();
  while (running()) advance(steady_seconds());
  run_through();
  if (failed_) run_through();
  return !failed_;
}

void Checkpoints::run_through() {
  do {
    advance(steady_seconds());
  } while (running());
}

void Checkpoints::advance(double now) {
  try {
    if (running()) {
      job_.get();
    } else {
      due_ = now + interval_;
      begin();
    }
    if (!publishing_) return next_job();
    journal_.forget_older();
    streams_.forgotten.erase(streams_.forgotten.begin(),
                             streams_.forgotten.begin() + static_cast<std::ptrdiff_t>(forgotten_));
    ++tally_.checkpoints;
    if (std::exchange(failed_, false)) {
      rested_ = now + seconds_after_failure;
      cli::tell("the checkpoint has succeeded after all, and everything is saved");
    }
  } catch (const std::runtime_error& error) {
    // The first failure is tried again at once, with the reserve.
    due_ = std::exchange(failed_, true) ? now + std::min(interval_, seconds_after_failure) : now;
    rested_ = now + seconds_after_failure;
    for (const std::string& name : names_) {
      if (Stream* stream = streams_.find(name)) stream->unsaved = true;
    }
    folder_.discard_staged();
    tally_.fault(Fault::disk, fmt::format("no checkpoint: {}; the last one is intact", error.what()));
  }
  folder_.hold_reserve();
}

void Checkpoints::begin() {
  names_.clear();
  copied_ = 0;
  publishing_ = false;
  if (failed_) folder_.release_reserve();
  // After a failure the newest file serves again, so that retries do not pile up files.
  if (!journal_.has_older() || journal_.has_gaps()) journal_.begin_file(carry_over_);
  forgotten_ = streams_.forgotten.size();
  for (const std::string& name : streams_.forgotten) {
    // It has been heard again since, and its file is about to be deleted.
    if (Stream* stream = streams_.find(name)) stream->unsaved = true;
  }
  for (const auto& [name, stream] : streams_.all()) {
    if (stream.unsaved) names_.push_back(name);
  }
}

void Checkpoints::next_job() {
  std::vector<wire::StateFile> states;
  for (std::size_t bytes = 0; copied_ < names_.size() && bytes < bytes_per_job; ++copied_) {
    Stream* stream = streams_.find(names_[copied_]);
    if (stream == nullptr) continue;
    bytes += states.emplace_back(stream->save()).sections.size();
    stream->unsaved = false;
  }
  publishing_ = states.empty();
  if (publishing_) {
    std::vector forgotten(streams_.forgotten.begin(),
                          streams_.forgotten.begin() + static_cast<std::ptrdiff_t>(forgotten_));
    // Their new files may be in place already.
    std::erase_if(forgotten, [&](const std::string& name) { return std::ranges::count(names_, name) != 0; });
    job_ = std::async(std::launch::async,
                      journal_.retire_older([&folder = folder_, forgotten = std::move(forgotten)] {
                        folder.publish(forgotten);
                      }));
  } else if (failed_) {
    job_ =
        std::async(std::launch::async, journal_.once_durable([&folder = folder_, states = std::move(states)] {
          folder.stage(states);
          folder.publish({});
        }));
  } else {
    job_ = std::async(std::launch::async,
                      [&folder = folder_, states = std::move(states)] { folder.stage(states); });
  }
}

}  // namespace tailwatch::gateway
