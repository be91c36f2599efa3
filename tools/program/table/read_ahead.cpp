#include "table/read_ahead.hpp"

namespace tailwatch::table {

ReadAhead::~ReadAhead() {
  if (!worker_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  worker_.join();
}

const Batch& ReadAhead::next() {
  if (!worker_.joinable()) {
    fill(batches_[0]);
    filled_ = given_ = 1;
    if (input_.is_file() && !batches_[0].last) worker_ = std::thread(&ReadAhead::work, this);
    return batches_[0];
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return filled_ > given_; });
  const Batch& batch = batches_[given_++ % batches_.size()];
  changed_.notify_all();
  return batch;
}

void ReadAhead::fill(Batch& batch) {
  batch.clear();
  try {
    batch.last = !source_.fill(batch);
  } catch (...) {
    batch.failure = std::current_exception();
    batch.last = true;
  }
  batch.progress = input_.progress();
}

void ReadAhead::work() {
  std::unique_lock lock(mutex_);
  for (bool last = false; !last; changed_.notify_all()) {
    changed_.wait(lock, [&] { return closing_ || filled_ - given_ + 1 < batches_.size(); });
    if (closing_) return;
    Batch& batch = batches_[filled_ % batches_.size()];
    lock.unlock();
    fill(batch);
    last = batch.last;
    lock.lock();
    ++filled_;
  }
}

}  // namespace tailwatch::table
