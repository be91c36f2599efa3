#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <thread>

#include "cli/console.hpp"
#include "cli/stop.hpp"
#include "simulate/sink.hpp"
#include "table/csv_text.hpp"

namespace tailwatch::simulate {
namespace {

class CsvSink final : public Sink {
 public:
  CsvSink(const Scenario::Traits& traits, bool timed) : timed_(timed), labelled_(traits.labelled) {
    std::vector<std::string> names;
    if (timed) names.emplace_back("time");
    for (const Channel& channel : traits.channels) names.push_back(channel.name);
    if (labelled_) names.emplace_back("label");
    names.emplace_back("truth");
    output_.write(table::csv_line(names));
  }

  void write(const Sample& sample) override {
    line_.clear();
    if (timed_) line_.append(to_string(sample.time)) += ',';
    for (const double value : sample.values) {
      std::array<char, 32> digits{};
      if (!std::isnan(value))
        line_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
      line_ += ',';
    }
    if (labelled_) line_.append(sample.label) += ',';
    output_.write(line_.append(sample.faulty ? "1\n" : "0\n"));
  }

  void wait_until(std::chrono::steady_clock::time_point then) override {
    using Clock = std::chrono::steady_clock;
    while (Clock::now() < then && !cli::stop_requested()) {
      output_.flush();
      std::this_thread::sleep_until(std::min(then, Clock::now() + std::chrono::milliseconds(100)));
    }
  }

  void finish() override { output_.flush(); }

 private:
  bool timed_, labelled_;
  cli::Output output_;
  std::string line_;
};

}  // namespace

std::unique_ptr<Sink> csv_sink(const Scenario::Traits& traits, bool timed) {
  return std::make_unique<CsvSink>(traits, timed);
}

}  // namespace tailwatch::simulate
