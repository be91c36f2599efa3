#include "commands/output_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::commands {
namespace {

struct OutputForm {
  std::string_view noun;
  std::string_view extension;
  wire::FileKind stored;     ///< `other` for text,
  std::string_view opening;  ///< which starts with this.
};

/// In the order of OutputFile::Kind.
constexpr std::array<OutputForm, 4> output_forms{{
    {"model", ".twm", wire::FileKind::model, ""},
    {"state", ".tws", wire::FileKind::state, ""},
    {"header", ".h", wire::FileKind::other, "// Written by `tailwatch export`"},
    {"report", ".html", wire::FileKind::other, "<!doctype html>"},
}};

bool has_form(const std::filesystem::path& path, const OutputForm& form) {
  if (path.extension() == form.extension) return true;
  if (form.stored != wire::FileKind::other) return wire::file_kind(path) == form.stored;
  std::string opening(form.opening.size(), '\0');
  std::ifstream(path).read(opening.data(), std::ssize(opening));
  return opening == form.opening;
}

void require_writable(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  const fs::path checked = fs::exists(path) ? path : fs::absolute(path).parent_path();
  const int error = fs::is_directory(path) ? EISDIR : ::access(checked.c_str(), W_OK) != 0 ? errno : 0;
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

}  // namespace

OutputFile::OutputFile(std::string path, Kind kind, std::initializer_list<std::string> inputs)
    : path_(std::move(path)) {
  namespace fs = std::filesystem;
  const OutputForm& form = output_forms.at(static_cast<std::size_t>(kind));
  if (path_ == "-" && form.stored == wire::FileKind::other) return;
  if (path_ == "-" || path_.empty())
    throw cli::UsageError(fmt::format("give -o the name of a file for the {}", form.noun));
  for (const std::string& input : inputs) {
    if (std::error_code absent; fs::equivalent(input, path_, absent)) {
      throw cli::UsageError(
          fmt::format("the {} would replace the {} that it is made from; give -o another name", form.noun,
                      fs::path(input).extension() == ".twm" ? "model" : "file"));
    }
  }
  if (fs::is_regular_file(path_) && fs::file_size(path_) > 0 && !has_form(path_, form)) {
    throw cli::UsageError(fmt::format(
        "{} is not a {}, and would be lost; give -o another name, or remove it first", path_, form.noun));
  }
  require_writable(path_);
}

void OutputFile::write(std::span<const std::byte> bytes) const {
  if (path_ != "-") return wire::replace_file(path_, bytes);
  cli::Output output;
  output.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  output.flush();
}

}  // namespace tailwatch::commands
