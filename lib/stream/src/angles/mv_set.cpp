#include "tailwatch/mv_set.hpp"

namespace tailwatch {
namespace {

/// Tables from format 1 end without a weight, and had this one.
constexpr float format_1_weight = 0.5F;

}  // namespace

Status MvSet::open(Table table) {
  cells_ = nullptr;
  TableReader reader(table);
  if (partition_.open(reader.nested()) != Status::ok) return Status::invalid;
  reader.take<Cell>(partition_.cells() + 1);
  const float weight = reader.finished() ? format_1_weight : reader.value<float>();
  if (!reader.finished() || !(weight >= 0 && weight <= 1)) return Status::invalid;
  view(table);
  return Status::ok;
}

void MvSet::view(Table table) {
  cells_ = nullptr;
  if (table.empty()) return;
  const std::byte* const nested = table.data() + 4;
  partition_.view(nested);
  cells_ = reinterpret_cast<const Cell*>(nested + *reinterpret_cast<const std::uint32_t*>(table.data()));
  const std::byte* const rest =
      reinterpret_cast<const std::byte*>(cells_) + padded((partition_.cells() + 1) * sizeof(Cell));
  familiar_weight_ =
      rest == table.data() + table.size() ? format_1_weight : *reinterpret_cast<const float*>(rest);
}

}  // namespace tailwatch
