#pragma once

#include "cli/command.hpp"

namespace tailwatch::commands {

cli::Command watch();
cli::Command fit();
cli::Command score();
cli::Command rank();
cli::Command inspect();
cli::Command evaluate();
cli::Command groups();
cli::Command augment();
cli::Command simulate();
cli::Command report();
cli::Command export_model();
cli::Command decode();
cli::Command merge();
cli::Command gateway();
cli::Command acknowledge();

/// Every command, in the order of the help.
std::vector<cli::Command> all();

}  // namespace tailwatch::commands
