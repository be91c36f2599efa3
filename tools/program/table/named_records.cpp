#include "table/named_records.hpp"

#include "table/pairs.hpp"
#include "table/text.hpp"
#include "table/time_text.hpp"

namespace tailwatch::table {

const char* NamedParser::parse(Form form, std::string_view line) {
  if (form == Form::pairs) return parse_pairs(line, fields_);
  if (form == Form::line_protocol) return line_protocol_.parse(line, fields_);
  if (line.ends_with(',')) line.remove_suffix(1);
  // MQTT clients and loggers put a topic or a time in front.
  const std::size_t brace = line.starts_with('[') && line.ends_with(']') ? 0 : line.find('{');
  if (brace == 0 || brace == line.npos || line[brace - 1] != ' ') return json_.parse(line, fields_);
  const char* const problem = json_.parse(line.substr(brace), fields_);
  const std::string_view prefix = trim(line.substr(0, brace));
  fields_.add(parse_time(prefix) ? "received" : "topic", {prefix});
  return problem;
}

bool NamedRecords::read_shaped(Record& record, bool convert) {
  const std::string_view block = lines().block();
  if (block.empty()) return false;
  for (std::size_t tried = 0; tried < shapes_.size(); ++tried) {
    record.cells.assign(columns().size(), {});
    if (const std::size_t size = shapes_[last_shape_].read(block, record.cells.data(), convert)) {
      lines().consume(size, 1);
      record.problem.clear();
      record.line = lines().number();
      return true;
    }
    last_shape_ = (last_shape_ + 1) % shapes_.size();
  }
  return false;
}

void NamedRecords::learn_shape(std::string_view line, const Record& record) {
  constexpr std::size_t most_shapes = 8;
  // Where hardly two lines are alike, learning each would only cost time.
  ++parsed_;
  if (parsed_ > 4 * most_shapes && parsed_ % 64 != 0) return;
  std::optional<LineShape> shape = LineShape::learn(form(), line, field_places_, record);
  if (!shape) return;
  last_shape_ = shapes_learnt_++ % most_shapes;
  shapes_.resize(std::min(shapes_learnt_, most_shapes));
  shapes_[last_shape_] = std::move(*shape);
}

bool NamedRecords::parse(Record& record) {
  std::string_view line;
  if (!lines().next(line)) return false;
  const std::string_view with_ending(line.data(), line.size() + 1);
  record.cells.clear();
  record.problem.clear();
  record.line = lines().number();
  line = trim(line);
  if (line.find_first_not_of("-=*_ ") == line.npos || line.starts_with('#')) return true;
  if (const char* problem = parser_.parse(form(), line)) {
    record.problem = problem;
    return true;
  }
  const std::span<const Field> fields = parser_.fields();
  last_places_.resize(std::max(last_places_.size(), fields.size()), SIZE_MAX);
  record.cells.resize(columns().size());
  field_places_.clear();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    std::size_t& place = last_places_[i];
    if (place == SIZE_MAX || columns()[place].name != fields[i].name) {
      place = place_of(fields[i].name);
      column(place).tag |= fields[i].tag;
      record.cells.resize(columns().size());
    }
    // A sketch may print "X" for its accelerometer and again for its gyroscope.
    std::size_t own = place;
    for (int copy = 2; form() == Form::pairs && !record.cells[own].text.empty() && copy < 10; ++copy) {
      own = place_of(std::string(fields[i].name) + '_' + std::to_string(copy));
      record.cells.resize(columns().size());
    }
    Cell& cell = record.cells[own];
    if (cell.is_number() || !cell.text.empty())
      record.problem = "it gives a name twice, and the last value is used";
    cell = {trim(fields[i].text), fields[i].number};
    field_places_.push_back(own);
  }
  if (record.problem.empty()) learn_shape(with_ending, record);
  return true;
}

std::string NamedRecords::description() const {
  if (lines().input().is_json_document()) return "JSON records";
  return form() == Form::json_lines ? "JSON Lines"
         : form() == Form::pairs    ? "name:value pairs"
                                    : "line protocol";
}

}  // namespace tailwatch::table
