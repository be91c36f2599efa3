#include "gateway/config_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "cli/console.hpp"

namespace tailwatch::gateway {
namespace {

constexpr std::size_t largest_config = 4U << 20;
/// Each dot of a key is a level of recursion in the TOML library.
constexpr std::size_t most_dots_in_line = 2000;

std::string key_of(const cli::Option& option) {
  std::string key = option.names.substr(option.names.rfind("--") + 2);
  std::ranges::replace(key, '-', '_');
  return key;
}

[[noreturn]] void expected(std::string_view what) { throw cli::UsageError(fmt::format("give {}", what)); }

std::string text_in(const toml::node& node) {
  if (node.is_integer()) return std::to_string(*node.value<std::int64_t>());
  if (node.is_floating_point()) return fmt::format("{}", *node.value<double>());
  if (!node.is_string() || node.value<std::string_view>()->find('\0') != std::string_view::npos)
    expected("text in quotes");
  return *node.value<std::string>();
}

template <class Target>
void assign(const toml::node& node, Target& target) {
  if constexpr (std::is_same_v<Target, bool>) {
    if (!node.is_boolean()) expected("true or false");
    target = *node.value<bool>();
  } else if constexpr (std::is_same_v<Target, std::string>) {
    target = text_in(node);
  } else if constexpr (std::is_same_v<Target, std::vector<std::string>>) {
    target.clear();
    if (!node.is_array()) return target.push_back(text_in(node));
    for (const toml::node& item : *node.as_array()) target.push_back(text_in(item));
  } else if constexpr (std::is_same_v<Target, std::vector<double>>) {
    if (!node.is_array()) expected("a list of numbers");
    target.clear();
    for (const toml::node& item : *node.as_array()) assign(item, target.emplace_back());
  } else if constexpr (std::is_same_v<Target, double> || std::is_same_v<Target, std::optional<double>>) {
    if (!node.is_number() || !node.value<double>()) expected("a number");
    target = node.value_or(0.0);
  } else {
    if (!node.is_integer() || *node.value<std::int64_t>() < 0)
      expected("a whole number that is not negative");
    target = node.value_or(std::uint64_t{0});
  }
}

class ConfigReader {
 public:
  explicit ConfigReader(std::filesystem::path file) : file_(std::move(file)) {}

  [[nodiscard]] std::string at(std::size_t line) const {
    return fmt::format("{}:{}: ", file_.string(), line);
  }
  [[noreturn]] void fail(std::size_t line, std::string_view what) const {
    throw cli::UsageError(printable(at(line) + std::string(what)));
  }

  /// `Settings` is Options for the top of the file, and Section for a [[stream]].
  template <class Settings>
  void read(const toml::table& table, Settings& settings) const {
    // The two ways to give a rate exclude each other, so either replaces both of those inherited.
    if (table.contains("false_alarm_rate") || table.contains("false_alarm_every"))
      forget_rate(settings.stream);
    for (const auto& [key, node] : table) {
      if (key == "stream" && std::is_same_v<Settings, Options>) continue;
      try {
        set(key.str(), node, settings);
        check_values(settings);
      } catch (const cli::UsageError& error) {
        std::string_view what = error.what();
        if (what.starts_with("--") && what.find(": ") == key.length() + 2)
          what.remove_prefix(key.length() + 4);
        fail(key.source().begin.line, fmt::format("{}: {}", key.str(), what));
      }
      if (key == "model" || (key == "warm_start" && !table.contains("model")))
        settings.stream.origin = at(key.source().begin.line);
    }
  }

  static void forget_rate(StreamOptions& stream) {
    stream.alarms.false_alarm_rate = {};
    stream.alarms.false_alarm_every = {};
  }

 private:
  template <class Settings>
  void set(std::string_view key, const toml::node& node, Settings& settings) const {
    const std::vector<cli::Option> options = command_options(settings);
    const auto option = std::ranges::find(options, key, key_of);
    if (option == options.end()) throw cli::UsageError(why_unknown(key, options));
    std::visit([&](auto* target) { assign(node, *target); }, option->target);
    auto* const* text = std::get_if<std::string*>(&option->target);
    if (text == nullptr || (*text)->empty()) return;
    if (!option->choices.empty() && std::ranges::count(option->choices, **text) == 0) {
      expected(fmt::format("one of {}", fmt::join(option->choices, ", ")));
    }
    if (option->value_name == "FILE" || option->value_name == "DIR") **text = file_.parent_path() / **text;
    std::error_code error;
    if (option->value_name == "FILE" && !std::filesystem::exists(**text, error)) {
      throw cli::UsageError(fmt::format("cannot find {}{}", **text, error ? ": " + error.message() : ""));
    }
  }

  static std::string why_unknown(std::string_view key, const std::vector<cli::Option>& known) {
    if (key == "password") return "keep it out of this file: use password_file, or TAILWATCH_MQTT_PASSWORD";
    Options whole;
    if (std::ranges::count(command_options(whole), key, key_of) != 0)
      return "this belongs above the first [[stream]]";
    std::vector<std::string> keys;
    std::ranges::transform(known, std::back_inserter(keys), key_of);
    return fmt::format("no such key; there are {}", fmt::join(keys, ", "));
  }

  std::filesystem::path file_;
};

void put_over(Options& options, Options& command_line) {
  const session::SettingsOptions& alarms = command_line.stream.alarms;
  if (alarms.false_alarm_rate || !alarms.false_alarm_every.empty()) ConfigReader::forget_rate(options.stream);
  if (!command_line.stream.model.empty()) options.stream.origin.clear();
  const std::vector<cli::Option> from = command_options(command_line);
  const std::vector<cli::Option> to = command_options(options);
  for (std::size_t i = 0; i < from.size(); ++i) {
    std::visit(
        [&]<class Value>(Value* given) {
          if (*given != Value{}) *std::get<Value*>(to[i].target) = *given;
        },
        from[i].target);
  }
}

toml::table parse_toml(std::string_view text, const ConfigReader& reader) {
  std::size_t line = 1;
  std::size_t dots = 0;
  for (const char c : text) {
    if (c == '.' && ++dots > most_dots_in_line) reader.fail(line, "the line is too long; break it up");
    if (c != '\n') continue;
    ++line;
    dots = 0;
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    reader.fail(error.source().begin.line, error.description());
  }
}

}  // namespace

Options parse_config(std::string_view text, const std::filesystem::path& file, Options command_line) {
  const ConfigReader reader(file);
  const toml::table table = parse_toml(text, reader);
  Options options;
  reader.read(table, options);
  put_over(options, command_line);
  check_values(options);

  const toml::node* streams = table.get("stream");
  if (streams == nullptr) return options;
  if (!streams->is_array_of_tables())
    reader.fail(streams->source().begin.line, "write [[stream]], with two brackets");
  for (const toml::node& node : *streams->as_array()) {
    Section& section = options.sections.emplace_back(Section{{}, options.stream});
    reader.read(*node.as_table(), section);
    if (section.topic.empty()) reader.fail(node.source().begin.line, "this [[stream]] needs a topic");
  }
  return options;
}

Options read_config(const std::filesystem::path& file, const Options& command_line) {
  std::ifstream input(file, std::ios::binary);
  std::string text(largest_config + 1, '\0');
  input.read(text.data(), std::ssize(text));
  if (!input.is_open() || input.bad())
    throw cli::UsageError(fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)));
  if (!input.eof()) throw cli::UsageError(fmt::format("{} is larger than 4 MiB", file.string()));
  text.resize(static_cast<std::size_t>(input.gcount()));
  return parse_config(text, file, command_line);
}

}  // namespace tailwatch::gateway
