#include <fmt/format.h>

#include <deque>

#include "cli/stop.hpp"
#include "table/limits.hpp"
#include "table/sources.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::table {
namespace {

class ReversedSource final : public SampleSource {
 public:
  ReversedSource(std::unique_ptr<SampleSource> from, std::string name)
      : from_(std::move(from)), name_(std::move(name)), width_(from_->channels().size()) {}

  [[nodiscard]] const std::vector<std::string>& channels() const override { return from_->channels(); }

  bool fill(Batch& batch) override {
    while (more_ && !cli::stop_requested()) {
      more_ = from_->fill(batch);
      keep(batch);
      if (!batch.problems.empty()) return true;
    }
    for (; !rows_.empty() && !batch.full(width_); rows_.pop_back()) {
      const auto values = values_.end() - static_cast<std::ptrdiff_t>(width_);
      std::copy(values, values_.end(), batch.next_values(width_));
      values_.erase(values, values_.end());
      const std::size_t first_text = texts_.size() - texts_.size() / rows_.size();
      for (std::size_t i = first_text; i < texts_.size(); ++i) batch.add_text(texts_[i]);
      texts_.resize(first_text);
      batch.rows.push_back(rows_.back());
    }
    return !rows_.empty();
  }

 private:
  /// Takes the rows out of the batch, and leaves its problems.
  void keep(Batch& batch) {
    rows_.insert(rows_.end(), batch.rows.begin(), batch.rows.end());
    values_.insert(values_.end(), batch.values.data(), batch.values.data() + batch.rows.size() * width_);
    std::size_t start = 0;
    for (const std::size_t end : batch.text_ends) {
      texts_.emplace_back(batch.text, start, end - start);
      start = end;
    }
    if (values_.size() > max_sorted_values) {
      throw DataError(fmt::format("{} has more than {} values with the newest first; sort it by time", name_,
                                  max_sorted_values));
    }
    std::vector<Problem> problems = std::move(batch.problems);
    batch.clear();
    for (Problem& problem : problems) batch.report(problem.kind, std::move(problem.message));
  }

  std::unique_ptr<SampleSource> from_;
  std::string name_;
  std::size_t width_;
  bool more_ = true;
  std::deque<Batch::Origin> rows_;
  std::deque<double> values_;
  std::deque<std::string> texts_;
};

}  // namespace

std::unique_ptr<SampleSource> reversed_source(std::unique_ptr<SampleSource> from, std::string name) {
  return std::make_unique<ReversedSource>(std::move(from), std::move(name));
}

}  // namespace tailwatch::table
