#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "table/describe.hpp"
#include "tailwatch/detector/event_text.hpp"
#include "tailwatch/detector/model_text.hpp"

namespace tailwatch::commands {
namespace {

struct InspectOptions {
  std::string file;
  bool json = false;
  table::Options table;
};

std::string inspection(const InspectOptions& options) {
  using wire::FileKind;
  const FileKind kind = options.file == "-" ? FileKind::other : wire::file_kind(options.file);
  if (kind == FileKind::other) {
    const table::Description description = table::describe(options.file, options.table);
    return options.json ? to_json(description) : to_text(description);
  }
  if (kind != FileKind::model && kind != FileKind::state) {
    throw DataError(options.file + " holds events: read it with 'tailwatch decode'");
  }
  const auto description = kind == FileKind::model
                               ? detector::describe_model(wire::read_model(options.file))
                               : detector::describe_state(wire::read_state(options.file), options.file);
  return options.json ? detector::json_line(description) + "\n" : detector::description_text(description);
}

}  // namespace

cli::Command inspect() {
  const auto options = std::make_shared<InspectOptions>();
  cli::Command command{
      "inspect",
      "Show what a model or a state holds, or how a table is read",
      "  tailwatch inspect logger-export.csv\n  tailwatch inspect pump.twm --json",
      {{"FILE", &options->file, "FILE", "A model, a state or a table; - for a table on standard input", true},
       {"--json", &options->json, "", "Write JSON"}},
      [options] {
        cli::Output output;
        output.write(inspection(*options));
        output.flush();
      }};
  cli::append(command.options, table::command_options(options->table));
  return command;
}

}  // namespace tailwatch::commands
