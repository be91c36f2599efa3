#include "commands/commands.hpp"

int main(int argc, char** argv) { return tailwatch::cli::dispatch(tailwatch::commands::all(), argc, argv); }
