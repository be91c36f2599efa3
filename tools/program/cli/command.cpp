#include "cli/command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <system_error>
#include <type_traits>

#include "cli/console.hpp"
#include "cli/stop.hpp"

namespace tailwatch::cli {
namespace {

bool is_positional(const Option& option) { return !option.names.starts_with('-'); }

template <class T>
CLI::Option* add_target(CLI::App& app, const Option& option, T* target) {
  if constexpr (std::is_same_v<T, bool>) {
    return app.add_flag(option.names, *target, option.help);
  } else {
    CLI::Option* added = app.add_option(option.names, *target, option.help)->type_name(option.value_name);
    if constexpr (std::is_same_v<T, std::vector<std::string>> || std::is_same_v<T, std::vector<double>>) {
      if (!is_positional(option)) added->allow_extra_args(false);
      if (option.value_name.find(',') != std::string::npos) added->delimiter(',');
    } else if constexpr (std::is_same_v<T, std::uint64_t> ||
                         std::is_same_v<T, std::optional<std::uint64_t>>) {
      added->check([](const std::string& text) { return text.starts_with('-') ? "cannot be negative" : ""; });
    }
    return added;
  }
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App* sub = app.add_subcommand(command.name, command.summary);
  if (!command.examples.empty()) sub->footer("Examples:\n" + command.examples);
  sub->set_version_flag("--version", "tailwatch " TAILWATCH_VERSION);
  for (const Option& option : command.options) {
    CLI::Option* added = std::visit([&](auto* to) { return add_target(*sub, option, to); }, option.target);
    added->required(option.required);
    if (!option.choices.empty()) added->transform(CLI::IsMember(option.choices, CLI::ignore_case));
    const std::string value =
        option.choices.empty() ? option.value_name : fmt::to_string(fmt::join(option.choices, "|"));
    // CLI11 takes empty text for none given.
    added->option_text(is_positional(option) && option.choices.empty() ? " " : value);
  }
  sub->callback(command.run);
}

/// Names the first required option that is missing, as the manual writes it.
std::string missing_text(const CLI::App& app, const std::vector<Command>& commands, const CLI::Error& error) {
  for (const Command& command : commands) {
    const CLI::App* sub = app.get_subcommand(command.name);
    for (const Option& option : command.options) {
      const std::string name = option.names.substr(0, option.names.find(','));
      if (!sub->parsed() || !option.required || sub->count(name) > 0) continue;
      return fmt::format("{} is required. {}{}{}",
                         is_positional(option) ? name : name + " " + option.value_name, option.help,
                         option.choices.empty() ? "" : ": ", fmt::join(option.choices, ", "));
    }
  }
  return error.what();
}

int fail(int status, std::string_view message) {
  tell(fmt::format("tailwatch: {}", message));
  return status;
}

}  // namespace

int dispatch(const std::vector<Command>& commands, int argc, const char* const* argv) {
  end_on_signals();
  CLI::App app("Flags extreme events across several sensors at once.", "tailwatch");
  app.set_version_flag("--version", "tailwatch " TAILWATCH_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Run 'tailwatch COMMAND --help' for a command's options and examples.");
  for (const Command& command : commands) add_command(app, command);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) return fail(2, "give a command\n" + app.help());
    return 0;
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::RequiredError& error) {
    return fail(2, fmt::format("{}\nRun with --help for the options.", missing_text(app, commands, error)));
  } catch (const CLI::ParseError& error) {
    return fail(2, fmt::format("{}\nRun with --help for the options.", error.what()));
  } catch (const UsageError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory");
  } catch (const std::system_error& error) {
    // A reader such as `head` has had enough, which is no fault: the status is a shell's for SIGPIPE.
    return error.code() == std::errc::broken_pipe ? 128 + SIGPIPE : fail(1, printable(error.what()));
  } catch (const std::exception& error) {
    return fail(1, printable(error.what()));
  }
}

}  // namespace tailwatch::cli
