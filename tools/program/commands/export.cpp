#include <fmt/format.h>

#include <cctype>
#include <memory>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "commands/output_file.hpp"
#include "export/header.hpp"
#include "tailwatch/wire/footprint.hpp"

namespace tailwatch::commands {
namespace {

struct ExportOptions {
  std::string model;
  std::string output;
  std::string name;
};

std::string export_prefix(const ExportOptions& options) {
  const std::filesystem::path named_after = options.output == "-" ? options.model : options.output;
  std::string prefix =
      exporting::identifier_part(options.name.empty() ? named_after.stem().string() : options.name);
  if (prefix.empty()) return "model";
  // Otherwise the names would not be identifiers, or would be the library's own.
  if (std::isdigit(prefix.front()) != 0 || prefix.starts_with("tailwatch")) prefix.insert(0, "model_");
  return prefix;
}

void run_export(const ExportOptions& options) {
  const OutputFile output(options.output, OutputFile::Kind::header, {options.model});
  const wire::ModelFile model = wire::read_model(options.model);
  const std::string prefix = export_prefix(options);
  const std::string text = exporting::header(model, prefix, options.model);
  output.write(std::as_bytes(std::span(text)));
  const wire::Footprint cost = wire::footprint(model);
  cli::tell(fmt::format("Exported {0}_monitor for C++ and {0}_load for C: {1} bytes of flash, {2} of RAM.",
                        prefix, cost.flash, cost.ram));
}

}  // namespace

cli::Command export_model() {
  const auto options = std::make_shared<ExportOptions>();
  return {
      "export",
      "Write a model as a C and C++ header for firmware",
      "  tailwatch export pump.twm -o pump.h\n",
      {{"MODEL", &options->model, "FILE", "A model from 'tailwatch fit'", true},
       {"-o,--output", &options->output, "FILE", "The header to write, or - for standard output", true},
       {"--name", &options->name, "NAME", "What the header's names start with; by default its file name"}},
      [options] { run_export(*options); }};
}

}  // namespace tailwatch::commands
