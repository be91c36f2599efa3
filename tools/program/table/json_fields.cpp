#include "table/json_fields.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include "table/limits.hpp"
#include "table/text.hpp"

namespace tailwatch::table {
namespace {

std::string with_nulls_for_non_finite(std::string_view json) {
  std::string fixed;
  bool in_string = false;
  for (std::size_t i = 0; i < json.size();) {
    std::size_t size = in_string && json[i] == '\\' ? 2 : 1;
    in_string ^= json[i] == '"';
    while (!in_string && (json[i] == '-' || is_letter(json[i])) && i + size < json.size() &&
           is_letter(json[i + size])) {
      ++size;
    }
    const std::string_view token = json.substr(i, size);
    fixed += is_one_of(token, {"nan", "-nan", "inf", "-inf", "infinity", "-infinity"}) ? "null" : token;
    i += size;
  }
  return fixed;
}

}  // namespace

class JsonParser::Impl {
 public:
  const char* parse(std::string_view text, Fields& fields) {
    fields.clear();
    if (text.size() > max_line_bytes) return "it is longer than 4 MiB";
    simdjson::dom::element root;
    simdjson::error_code error = load(text, root);
    if (error != simdjson::SUCCESS) error = load(with_nulls_for_non_finite(text), root);
    if (error != simdjson::SUCCESS) return error == simdjson::DEPTH_ERROR ? too_deep : "it is not valid JSON";
    if (!root.is_object() && !root.is_array()) return "it is not a JSON object";
    path_.clear();
    count_ = 0;
    return flatten(root, 0, fields);
  }

 private:
  static constexpr const char* too_deep = "it is nested more than 32 deep";

  simdjson::error_code load(std::string_view text, simdjson::dom::element& root) {
    padded_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
    return parser_.parse(padded_.data(), text.size(), false).get(root);
  }

  const char* descend(std::string_view key, simdjson::dom::element value, std::size_t depth, Fields& fields) {
    if (depth == max_nesting) return too_deep;
    const std::size_t size = path_.size();
    path_.append(depth == 0 ? "" : ".").append(key);
    if (path_.size() > max_name_bytes) return "it has a name longer than 1,024 bytes";
    const char* const problem = flatten(value, depth + 1, fields);
    path_.resize(size);
    return problem;
  }

  const char* flatten(simdjson::dom::element value, std::size_t depth, Fields& fields) {
    if (simdjson::dom::object object; value.get(object) == simdjson::SUCCESS) {
      for (const auto member : object) {
        if (const char* problem = descend(member.key, member.value, depth, fields)) return problem;
      }
    } else if (simdjson::dom::array array; value.get(array) == simdjson::SUCCESS) {
      int index = 0;
      for (const simdjson::dom::element item : array) {
        if (const char* problem = descend(fmt::format_int(index++).c_str(), item, depth, fields))
          return problem;
      }
    } else {
      if (++count_ > max_columns) return "it has more than 16,384 fields";
      add(value, fields);
    }
    return nullptr;
  }

  [[gnu::flatten]] void add(simdjson::dom::element value, Fields& fields) const {
    Cell cell;
    if (std::int64_t whole = 0; value.get(whole) == simdjson::SUCCESS && whole > std::int64_t{1} << 53) {
      return fields.add(path_, {fmt::format_int(whole).c_str(), static_cast<double>(whole)});
    }
    if (value.is_number()) cell.number = value.get_double().value_unsafe();
    if (value.is_bool()) cell.number = value.get_bool().value_unsafe() ? 1 : 0;
    if (value.is_string()) cell.text = value.get_string().value_unsafe();
    fields.add(path_, cell);
  }

  simdjson::dom::parser parser_;
  std::string padded_;
  std::string path_;
  std::size_t count_ = 0;
};

JsonParser::JsonParser() : impl_(std::make_unique<Impl>()) {}
JsonParser::~JsonParser() = default;

const char* JsonParser::parse(std::string_view text, Fields& fields) { return impl_->parse(text, fields); }

}  // namespace tailwatch::table
