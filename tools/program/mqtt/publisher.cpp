#include "mqtt/publisher.hpp"

#include <fmt/format.h>

#include "cli/console.hpp"
#include "cli/stop.hpp"

namespace tailwatch::mqtt {
namespace {

constexpr std::chrono::milliseconds longest_step{100};
constexpr int most_unanswered = 20;

}  // namespace

Publisher::Publisher(const Options& options)
    : connection_(resolve(options), {}, {.published = [this](int, std::string_view refusal) {
                    --unanswered_;
                    if (!refusal.empty())
                      throw ConnectionError(fmt::format("the broker refused a message: {}", refusal));
                  }}) {
  while (!connection_.connected()) step(longest_step);
}

void Publisher::step(std::chrono::milliseconds longest) {
  connection_.flush();
  connection_.wait(longest);
  connection_.receive(most_unanswered);
}

void Publisher::publish(const std::string& topic, std::string_view payload) {
  while (unanswered_ >= most_unanswered) step(longest_step);
  if (connection_.publish(topic, payload) == 0) {
    throw ConnectionError(fmt::format("cannot publish {} bytes to '{}'", payload.size(), printable(topic)));
  }
  ++unanswered_;
}

void Publisher::sleep_until(std::chrono::steady_clock::time_point then) {
  using std::chrono::steady_clock;
  for (auto now = steady_clock::now(); now < then && !cli::stop_requested(); now = steady_clock::now()) {
    step(std::min(longest_step, std::chrono::ceil<std::chrono::milliseconds>(then - now)));
  }
}

void Publisher::finish() {
  while (unanswered_ > 0) step(longest_step);
  connection_.close();
}

}  // namespace tailwatch::mqtt
