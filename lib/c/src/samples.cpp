#include "handles.hpp"

using namespace tailwatch;

namespace {

tailwatch_label c_label(Label label) { return {label.id, label.extreme != 0, label.confidence}; }

template <class T>
std::span<const T> one_sample(const tailwatch_monitor* monitor, const T* values) {
  return {values, pipeline_of(monitor).channels()};
}

}  // namespace

tailwatch_verdict tailwatch_push(tailwatch_monitor* monitor, const float* sample) {
  return to_c(pipeline_of(monitor).push(one_sample(monitor, sample)));
}

void tailwatch_set_time(tailwatch_monitor* monitor, uint32_t local_seconds) {
  pipeline_of(monitor).set_time({local_seconds});
}

tailwatch_verdict tailwatch_push_at(tailwatch_monitor* monitor, const float* sample, uint32_t local_seconds) {
  tailwatch_set_time(monitor, local_seconds);
  return tailwatch_push(monitor, sample);
}

tailwatch_verdict tailwatch_push_counts(tailwatch_monitor* monitor, const int32_t* sample) {
  return to_c(pipeline_of(monitor).push(one_sample(monitor, sample)));
}

size_t tailwatch_push_many(tailwatch_monitor* monitor, const float* samples, size_t count,
                           tailwatch_verdict* last) {
  Pipeline& pipeline = pipeline_of(monitor);
  const Monitor::Progress progress = pipeline.push_many({samples, count * pipeline.channels()});
  *last = to_c(progress.verdict);
  return progress.samples;
}

tailwatch_score tailwatch_push_scored(tailwatch_monitor* monitor, const float* sample) {
  const Score score = pipeline_of(monitor).score(one_sample(monitor, sample));
  return {to_c(score), score.extreme, score.radius, score.rarity};
}

void tailwatch_skip(tailwatch_monitor* monitor) { pipeline_of(monitor).skip(); }
void tailwatch_acknowledge(tailwatch_monitor* monitor) { pipeline_of(monitor).acknowledge(); }
void tailwatch_relearn(tailwatch_monitor* monitor) { pipeline_of(monitor).relearn(); }
uint64_t tailwatch_rows(const tailwatch_monitor* monitor) { return pipeline_of(monitor).rows(); }

float tailwatch_health(const tailwatch_monitor* monitor) { return pipeline_of(monitor).health(); }

float tailwatch_channel_health(const tailwatch_monitor* monitor, size_t channel) {
  return pipeline_of(monitor).health(channel);
}

tailwatch_label tailwatch_classify(tailwatch_monitor* monitor, const float* sample) {
  return c_label(pipeline_of(monitor).label(one_sample(monitor, sample)));
}

tailwatch_prediction tailwatch_predict(tailwatch_monitor* monitor, const float* sample) {
  const Prediction prediction = pipeline_of(monitor).predict(one_sample(monitor, sample));
  return {prediction.value, prediction.extreme};
}

void tailwatch_last_event(const tailwatch_monitor* monitor, tailwatch_event* event) {
  static_assert(std::extent_v<decltype(event->causes)> == Event::max_causes);
  const Event& last = pipeline_of(monitor).event();
  *event = {last.row,
            last.episode,
            last.length,
            last.rarity,
            c_label(last.label),
            static_cast<std::uint8_t>(last.kind),
            static_cast<std::uint8_t>(last.ending),
            0,
            {}};
  for (const Cause& cause : last.causes()) {
    event->causes[event->cause_count++] = {cause.channel,    static_cast<std::uint8_t>(cause.symptom),
                                           cause.direction,  cause.share,
                                           cause.observed(), cause.expected()};
  }
}
