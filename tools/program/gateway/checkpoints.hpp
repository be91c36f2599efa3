#pragma once

#include <functional>
#include <future>
#include <string>
#include <vector>

#include "gateway/journal.hpp"
#include "gateway/state_folder.hpp"
#include "gateway/streams.hpp"

namespace tailwatch::gateway {

/// Saves the streams that have changed, so that the journal up to then can go.
///
/// Watching never waits for the disk: a few streams are copied at a time, and another thread writes them. The
/// copies are of different moments, but each knows its position in the journal.
///
/// After a failure it assumes a full disk. It then frees the folder's reserve, and puts each few streams in
/// place before it writes the next, which needs room for only those few.
class Checkpoints {
 public:
  /// `carry_over` adds to the journal what must outlast its older files.
  Checkpoints(Streams& streams, Journal& journal, const StateFolder& folder, Tally& tally, double interval,
              std::function<void()> carry_over);

  /// Does a small piece of work, if any is due. The journal must have been committed.
  void step(double now);
  /// Makes one due at once.
  void request() { due_ = 0; }
  /// Saves everything before it returns. False if the disk would not take it.
  bool save_all();

  [[nodiscard]] bool running() const { return job_.valid(); }

 private:
  void begin();
  void run_through();
  void next_job();
  void advance(double now);

  Streams& streams_;
  Journal& journal_;
  const StateFolder& folder_;
  Tally& tally_;
  double interval_;
  std::function<void()> carry_over_;
  double due_ = 0;
  bool failed_ = false;
  bool publishing_ = false;
  double rested_ = 0;               ///< Until then, only the interval brings another.
  std::vector<std::string> names_;  ///< The streams that this checkpoint saves.
  std::size_t copied_ = 0;
  std::size_t forgotten_ = 0;  ///< How many of `Streams::forgotten` it deletes.
  std::future<void> job_;
};

}  // namespace tailwatch::gateway
