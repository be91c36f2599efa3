#include "commands/commands.hpp"

namespace tailwatch::commands {

std::vector<cli::Command> all() {
  return {watch(),  fit(),     score(),        rank(),   inspect(), evaluate(), report(),     simulate(),
          groups(), augment(), export_model(), decode(), merge(),   gateway(),  acknowledge()};
}

}  // namespace tailwatch::commands
