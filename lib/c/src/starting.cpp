#include <algorithm>

#include "handles.hpp"
#include "tailwatch/exported.hpp"

using namespace tailwatch;

namespace {

tailwatch_status load_exported(tailwatch_monitor* monitor, const tailwatch_model& model,
                               decltype(Resolver::score_angle) angles) {
  return to_c(pipeline_of(monitor).load_exported(view_of(model),
                                                 {{model.feature_code, model.feature_count}, angles}));
}

}  // namespace

const char* tailwatch_describe(tailwatch_status status) { return describe(static_cast<Status>(status)); }

void tailwatch_init(tailwatch_monitor* monitor, size_t channels, void* memory, size_t size) {
  new (monitor) Pipeline({static_cast<std::byte*>(memory), size},
                         static_cast<std::uint16_t>(std::min<size_t>(channels, UINT16_MAX)));
}

tailwatch_status tailwatch_start(tailwatch_monitor* monitor) {
  Pipeline& pipeline = pipeline_of(monitor);
  return to_c(pipeline.start(Shape{static_cast<std::uint16_t>(pipeline.channels())}));
}

tailwatch_status tailwatch_start_minimal(tailwatch_monitor* monitor) {
  Pipeline& pipeline = pipeline_of(monitor);
  return to_c(
      pipeline.start(Shape::minimal(static_cast<std::uint16_t>(pipeline.channels())), Resolver::levels));
}

void tailwatch_enable_scorer(tailwatch_monitor* monitor) { pipeline_of(monitor).enable(scorer_code); }
void tailwatch_enable_classifier(tailwatch_monitor* monitor) { pipeline_of(monitor).enable(classifier_code); }
void tailwatch_enable_regression(tailwatch_monitor* monitor) { pipeline_of(monitor).enable(regression_code); }
void tailwatch_enable_encoder(tailwatch_monitor* monitor) { pipeline_of(monitor).enable(encoder_code); }

tailwatch_status tailwatch_load_with_mv_set(tailwatch_monitor* monitor, const tailwatch_model* model) {
  return load_exported(monitor, *model, score_angle);
}

tailwatch_status tailwatch_load_without_mv_set(tailwatch_monitor* monitor, const tailwatch_model* model) {
  return load_exported(monitor, *model, nullptr);
}

void tailwatch_configure(tailwatch_monitor* monitor, const tailwatch_settings* settings) {
  pipeline_of(monitor).configure({.sample_period = settings->sample_period,
                                  .false_alarm_rate = settings->false_alarm_rate,
                                  .false_alarm_every = settings->false_alarm_every,
                                  .on_delay = settings->on_delay,
                                  .off_delay = settings->off_delay,
                                  .accept_after = settings->accept_after,
                                  .latch = settings->latch,
                                  .frozen = settings->frozen,
                                  .accept_after_seconds = settings->accept_after_seconds});
}

void tailwatch_set_anchoring(tailwatch_monitor* monitor, size_t channel, tailwatch_anchoring anchoring) {
  pipeline_of(monitor).set_anchoring(channel, static_cast<Anchoring>(anchoring));
}
