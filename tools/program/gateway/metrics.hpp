#pragma once

#include <cstdint>
#include <string>

#include "gateway/streams.hpp"
#include "gateway/tally.hpp"

namespace tailwatch::gateway {

struct Gauges {
  bool connected = false;
  std::uint64_t queued_events = 0;
  std::uint64_t journal_bytes = 0;
};

/// Prometheus's text format, version 0.0.4.
std::string metrics_page(const Tally& tally, const Streams& streams, const Gauges& gauges);

}  // namespace tailwatch::gateway
