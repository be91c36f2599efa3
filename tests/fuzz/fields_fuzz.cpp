// A record of any named form is refused, or gives a bounded number of fields whose text can be read.

#include <cstdint>
#include <cstdlib>

#include "table/limits.hpp"
#include "table/named_records.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tailwatch::table;
  using tailwatch::table::Form;
  static NamedParser parser;
  for (const Form form : {Form::json_lines, Form::line_protocol, Form::pairs}) {
    if (parser.parse(form, {reinterpret_cast<const char*>(data), size}) != nullptr) continue;
    if (parser.fields().size() > max_columns + 2) std::abort();
    for (const Field& field : parser.fields()) {
      if (field.text.size() > size + 20 || (field.name.empty() && form != Form::json_lines)) std::abort();
      if (time_of(field).kind == tailwatch::Time::Kind::elapsed) std::abort();
    }
  }
  return 0;
}
