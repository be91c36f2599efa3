#include <nlohmann/json.hpp>

#include "cli/stop.hpp"
#include "mqtt/publisher.hpp"
#include "mqtt/topic.hpp"
#include "simulate/sink.hpp"

namespace tailwatch::simulate {
namespace {

class MqttSink final : public Sink {
 public:
  MqttSink(const Scenario::Traits& traits, const mqtt::Options& options, std::string topic)
      : channels_(traits.channels), topic_(std::move(topic)), publisher_(options) {
    cli::stop_on_signals();
  }

  void write(const Sample& sample) override {
    nlohmann::ordered_json payload;
    if (sample.time && sample.time.kind != Time::Kind::elapsed) payload["time"] = to_string(sample.time);
    for (std::size_t i = 0; i < channels_.size(); ++i) payload[channels_[i].name] = sample.values[i];
    publisher_.publish(topic_,
                       payload.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace));
  }
  void wait_until(std::chrono::steady_clock::time_point then) override { publisher_.sleep_until(then); }
  void finish() override { publisher_.finish(); }

 private:
  std::vector<Channel> channels_;
  std::string topic_;
  mqtt::Publisher publisher_;
};

}  // namespace

std::unique_ptr<Sink> mqtt_sink(const Scenario::Traits& traits, const mqtt::Options& options,
                                std::string topic) {
  if (!mqtt::is_topic(topic)) throw cli::UsageError("--topic must be an MQTT topic, with no + or #");
  return std::make_unique<MqttSink>(traits, options, std::move(topic));
}

}  // namespace tailwatch::simulate
