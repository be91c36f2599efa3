#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <set>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "commands/output_file.hpp"
#include "tailwatch/fit/fleet.hpp"
#include "tailwatch/wire/file_lock.hpp"

namespace tailwatch::commands {
namespace {

struct MergeArguments {
  std::vector<std::string> states;
  std::string output;
  std::string model;
};

/// Each file once, in a fixed order. A folder stands for the states in it, or in its `streams`, but for
/// the `output`: an earlier merge would count its states twice.
std::set<std::filesystem::path> state_files(const std::vector<std::string>& arguments,
                                            const std::string& output) {
  std::set<std::filesystem::path> files;
  for (std::filesystem::path path : arguments) {
    if (std::filesystem::is_directory(path / "streams")) path /= "streams";
    if (!std::filesystem::is_directory(path)) {
      files.insert(std::filesystem::weakly_canonical(path));
      continue;
    }
    bool found = false;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
      std::error_code absent;
      if (entry.path().extension() != ".tws" || std::filesystem::equivalent(entry, output, absent)) continue;
      files.insert(std::filesystem::canonical(entry));
      found = true;
    }
    if (!found) throw DataError(fmt::format("{} holds no state (.tws)", path.string()));
  }
  return files;
}

void run_merge(const MergeArguments& arguments) {
  const bool refit = arguments.output.ends_with(".twm");
  const OutputFile output(arguments.output, refit ? OutputFile::Kind::model : OutputFile::Kind::state, {});
  const wire::FileLock lock(arguments.output);
  std::optional<wire::ModelFile> model;
  if (!arguments.model.empty()) model = wire::read_model(arguments.model);

  const auto files = state_files(arguments.states, arguments.output);
  fit::Fleet fleet(model ? &*model : nullptr);
  cli::ProgressLine progress;
  double done = 0;
  for (const std::filesystem::path& file : files) {
    progress("merging", done++ / static_cast<double>(files.size()));
    fleet.add(wire::read_state(file), file);
  }
  output.write(refit ? wire::encode(std::move(fleet).to_model()) : wire::encode(std::move(fleet).to_state()));
  cli::tell(fmt::format("Wrote {} from {} state{}.", arguments.output, fmt::group_digits(files.size()),
                        files.size() == 1 ? "" : "s"));
}

}  // namespace

cli::Command merge() {
  auto arguments = std::make_shared<MergeArguments>();
  return {"merge",
          "Pool what like machines have learnt into one state, or refit a model from it",
          "  tailwatch merge state/streams/plant+pump*.tws -o fleet.tws   # for gateway --warm-start\n"
          "  tailwatch merge state --model pump.twm -o pump2.twm",
          {{"STATE", &arguments->states, "FILE", "State files, or a gateway's state folder", true},
           {"-o,--output", &arguments->output, "FILE", "A state; a model if it ends in .twm", true},
           {"--model", &arguments->model, "FILE", "The model that the states were learnt with, for a refit"}},
          [arguments] { run_merge(*arguments); }};
}

}  // namespace tailwatch::commands
