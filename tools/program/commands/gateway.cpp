#include "gateway/gateway.hpp"

#include <memory>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "gateway/config_file.hpp"

namespace tailwatch::commands {
namespace {

struct GatewayArguments {
  gateway::Options options;
  std::string config_file;
  bool check = false;

  [[nodiscard]] gateway::Config read() const {
    return gateway::to_config(config_file.empty() ? options : gateway::read_config(config_file, options));
  }
};

}  // namespace

cli::Command gateway() {
  auto arguments = std::make_shared<GatewayArguments>();
  std::vector<cli::Option> options{
      {"-c,--config", &arguments->config_file, "FILE",
       "A TOML file of these options, and of rules for topics"},
      {"--check", &arguments->check, "", "Check the settings and the files that they name, then stop"},
  };
  cli::append(options, gateway::command_options(arguments->options));
  return {"gateway", "Watch every stream on an MQTT broker, and publish its events",
          "  tailwatch gateway --broker localhost:1883 --subscribe 'sensors/#' --state state\n"
          "  tailwatch gateway --config /etc/tailwatch/gateway.toml\n"
          "Events go to tailwatch/events/TOPIC. By default a healthy stream raises one in 30 days.",
          options, [arguments] {
            if (!arguments->check) return gateway::run_gateway([&] { return arguments->read(); });
            const gateway::Rulebook rules(arguments->read().rules);
            cli::tell("the settings are valid");
          }};
}

}  // namespace tailwatch::commands
