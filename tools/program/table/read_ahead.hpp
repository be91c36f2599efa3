#pragma once

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "table/batch.hpp"
#include "table/input.hpp"

namespace tailwatch::table {

/// A source's batches in turn. Past the first batch of a file, another thread parses a few ahead.
class ReadAhead {
 public:
  ReadAhead(SampleSource& source, const Input& input) : source_(source), input_(input) {}
  ~ReadAhead();

  /// Valid until the next call, of which there is none after the last batch.
  const Batch& next();

 private:
  void fill(Batch& batch);
  void work();

  SampleSource& source_;
  const Input& input_;
  std::array<Batch, 4> batches_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t filled_ = 0, given_ = 0;  ///< Counts of batches; the latest given is still in use.
  bool closing_ = false;
  std::thread worker_;
};

}  // namespace tailwatch::table
