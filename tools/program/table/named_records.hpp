#pragma once

#include "table/json_fields.hpp"
#include "table/line_protocol.hpp"
#include "table/line_shape.hpp"
#include "table/records.hpp"

namespace tailwatch::table {

/// Reads a line of any form that names each value.
class NamedParser {
 public:
  /// Returns null, or why the line cannot be read.
  const char* parse(Form form, std::string_view line);
  std::span<const Field> fields() { return fields_.all(); }

 private:
  JsonParser json_;
  LineProtocolParser line_protocol_;
  Fields fields_;
};

class NamedRecords final : public Records {
 public:
  using Records::Records;

  bool next(Record& record) override { return read_shaped(record, true) || parse(record); }
  bool skim(Record& record) override { return read_shaped(record, false) || parse(record); }
  [[nodiscard]] std::string description() const override;

 private:
  bool read_shaped(Record& record, bool convert);
  bool parse(Record& record);
  void learn_shape(std::string_view line, const Record& record);

  std::vector<LineShape> shapes_;
  std::size_t last_shape_ = 0, shapes_learnt_ = 0;
  std::uint64_t parsed_ = 0;
  std::vector<std::size_t> field_places_;  ///< The column of each field of the last line parsed.
  NamedParser parser_;
  std::vector<std::size_t> last_places_;  ///< Lines mostly repeat the names of the one before.
};

}  // namespace tailwatch::table
