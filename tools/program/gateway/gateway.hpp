#pragma once

#include <functional>

#include "gateway/config.hpp"

namespace tailwatch::gateway {

/// Watches until SIGTERM or Ctrl-C. `read_config` is called at the start and on each SIGHUP.
void run_gateway(const std::function<Config()>& read_config);

}  // namespace tailwatch::gateway
