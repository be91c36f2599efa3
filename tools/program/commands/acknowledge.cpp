#include <fmt/format.h>

#include <memory>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "gateway/requests.hpp"
#include "tailwatch/detector/words.hpp"

namespace tailwatch::commands {

cli::Command acknowledge() {
  struct Options {
    std::string stream;
    std::string state;
  };
  const auto options = std::make_shared<Options>();
  return {"acknowledge",
          "Close a stream's alarm on a running gateway",
          "  tailwatch acknowledge sensors/pump --state /var/lib/tailwatch",
          {{"STREAM", &options->stream, "NAME", "The stream, as its events name it", true},
           {"--state", &options->state, "DIR", "The gateway's state folder", true}},
          [options] {
            gateway::request_acknowledgement(options->state, options->stream);
            cli::tell(fmt::format("{}: acknowledged; its alarm closes at its next sample.",
                                  printable(options->stream)));
          }};
}

}  // namespace tailwatch::commands
