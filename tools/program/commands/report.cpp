#include <fmt/format.h>

#include "commands/commands.hpp"
#include "commands/output_file.hpp"
#include "report/page.hpp"

namespace tailwatch::commands {
namespace {

struct ReportOptions {
  session::SessionOptions session;
  std::string output;
};

void run_report(ReportOptions options) {
  options.session.table.waveform.spectra = true;
  table::require_one_stream(options.session.table);
  const OutputFile file(options.output, OutputFile::Kind::page,
                        {options.session.input, options.session.model});
  cli::Output output;
  session::Session session(options.session, output);
  const auto run = tailwatch::report::run_monitor(session);
  const std::string page = tailwatch::report::make_page(run, session.reader(), options.session.model);
  file.write(std::as_bytes(std::span(page)));
  if (options.output == "-") return;
  cli::tell(fmt::format("Wrote {}: {} {}s, {} episode{}.", options.output, fmt::group_digits(run.rows()),
                        session.reader().row_noun(), run.episode_count, run.episode_count == 1 ? "" : "s"));
}

}  // namespace

cli::Command report() {
  const auto options = std::make_shared<ReportOptions>();
  cli::Command command{"report",
                       "Show what happened, as one HTML page that opens offline",
                       "  tailwatch report recording.csv -o recording.html\n"
                       "  tailwatch simulate pump | tailwatch report - -o pump.html",
                       {{"-o,--output", &options->output, "FILE", "The page to write", true}},
                       [options] { run_report(*options); }};
  cli::append(command.options, session::command_options(options->session, false));
  return command;
}

}  // namespace tailwatch::commands
