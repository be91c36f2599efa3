#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace tailwatch::cli {

/// A mistake on the command line: exit status 2. Bad data is a DataError: exit status 1.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Options are plain data, so that help, the manual page and shell completion come from one description.
struct Option {
  using Target = std::variant<bool*, std::string*, double*, std::uint64_t*, std::optional<double>*,
                              std::optional<std::uint64_t>*, std::vector<std::string>*, std::vector<double>*>;

  std::string names;  ///< "-o,--output", or a bare "INPUT" for a positional argument.
  Target target;
  std::string value_name;  ///< Shown in help: "FILE". A list named "A,B" is also split at commas.
  std::string help;
  bool required = false;
  std::vector<std::string> choices = {};
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;  ///< Shown under the options.
  std::vector<Option> options;
  /// Owns what the options point to. Fails by throwing.
  std::function<void()> run;
};

inline void append(std::vector<Option>& options, const std::vector<Option>& more) {
  options.insert(options.end(), more.begin(), more.end());
}

/// Parses the arguments, runs the command that they name, and returns the exit status.
int dispatch(const std::vector<Command>& commands, int argc, const char* const* argv);

}  // namespace tailwatch::cli
